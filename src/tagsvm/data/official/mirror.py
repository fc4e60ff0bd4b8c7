"""An archive's files, taken with range requests out of a mirror that packs a whole data set into large zips.

The mirror's manifest lists the zips, which lie beside it, and every file's size and SHA-256.
"""

import hashlib
import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, urljoin

from pydantic import BaseModel, ValidationError

from tagsvm.data.files import GENERATED_MARK
from tagsvm.data.official.catalogue import OTHER_NAMES, Content
from tagsvm.data.official.download import Downloader, partial_path, progress_bar
from tagsvm.data.official.members import is_rar
from tagsvm.data.official.zips import ZIP_FAULTS, base_name
from tagsvm.data.retries import Refused

REQUEST_BYTES = 8 << 20


class _Part(BaseModel):
    name: str
    bytes: int


class _Parts(BaseModel):
    parts: list[_Part]


class _File(BaseModel):
    path: str
    bytes: int
    sha256: str


class _Manifest(BaseModel):
    archive: _Parts
    files: list[_File]


def take_from_mirror(downloader: Downloader, url: str, target: Path, contents: list[Content]) -> Path:
    """The archive, at its `partial_path`: the mirror's copy of a RAR, or a new zip of the contents' files."""
    try:
        manifest = _Manifest.model_validate_json(downloader.read(url))
    except ValidationError as error:
        raise Refused("the answer is not a manifest") from error
    wanted = _wanted_files(manifest, target.name, contents)
    partial = partial_path(target, url)
    members = _members(downloader, url, manifest, wanted)
    try:
        with progress_bar(target.name, sum(file.bytes for file in wanted)) as bar, partial.open("wb") as out:
            if is_rar(target.name):
                _copy(*next(members), out, bar)
            else:
                with zipfile.ZipFile(out, "w") as archive:
                    for file, member in members:
                        # Stored and undated, so that the same files always give the same zip.
                        entry = zipfile.ZipInfo(file.path)
                        with archive.open(entry, "w") as packed:
                            _copy(file, member, packed, bar)
    except ZIP_FAULTS as error:
        raise Refused(f"its zips cannot be unpacked ({error})") from error
    return partial


def _wanted_files(manifest: _Manifest, archive: str, contents: list[Content]) -> list[_File]:
    def named(is_wanted: Any) -> list[_File]:
        return [file for file in manifest.files if is_wanted(base_name(file.path))]

    if is_rar(archive):
        files = named({archive, OTHER_NAMES.get(archive)}.__contains__)[:1]
    else:
        files = [file for content in contents for file in named(content.pattern.fullmatch)]
    if not files:
        raise Refused("its manifest lists none of the files")
    # Generated data must not lose its mark on the way.
    return files if is_rar(archive) else files + named(GENERATED_MARK.__eq__)


def _members(
    downloader: Downloader, url: str, manifest: _Manifest, wanted: list[_File]
) -> Iterator[tuple[_File, IO[bytes]]]:
    """Each wanted file with its content. Only the zips' directories say which holds what."""
    to_find = {file.path: file for file in wanted}
    for part in manifest.archive.parts:
        remote = _RemoteFile(downloader, urljoin(url, quote(part.name)), part.bytes)
        with zipfile.ZipFile(io.BufferedReader(remote, REQUEST_BYTES)) as archive:
            for entry in archive.infolist():
                # The manifest leaves out the top folder.
                path = entry.filename if entry.filename in to_find else entry.filename.partition("/")[2]
                if file := to_find.pop(path, None):
                    with archive.open(entry) as member:
                        yield file, member
        if not to_find:
            return
    raise Refused(f"its zips lack {next(iter(to_find))}")


def _copy(file: _File, member: IO[bytes], out: IO[bytes], bar: Any) -> None:
    digest = hashlib.sha256()
    # Never more than the manifest promises, whatever the member unpacks to.
    for start in range(0, file.bytes, REQUEST_BYTES):
        chunk = member.read(min(REQUEST_BYTES, file.bytes - start))
        digest.update(chunk)
        bar.update(out.write(chunk))
    if digest.hexdigest() != file.sha256.lower():
        raise Refused(f"{file.path} does not match the manifest")


class _RemoteFile(io.RawIOBase):
    """A file on a server, of which `zipfile` reads only what it needs."""

    def __init__(self, downloader: Downloader, url: str, size: int) -> None:
        self._downloader = downloader
        self._url = url
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        self._position = max(origin + offset, 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        span = range(self._position, min(self._position + len(buffer), self._size))
        if span:
            buffer[: len(span)] = self._downloader.read(self._url, span)
            self._position = span.stop
        return len(span)
