"""Opening the pictures of a folder, a zip file or a list of paths."""

import io
import os
import unicodedata
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

from tagsvm.data.collection.layout import images_table, picture_root
from tagsvm.data.pictures.listing import (
    SIDECAR_SUFFIX,
    Exclusion,
    Skipped,
    is_hidden,
    is_picture,
    walk_files,
)
from tagsvm.data.pictures.photos import Pictures
from tagsvm.errors import InputError

MAX_MEMBER_BYTES = 512 * 2**20
MAX_UNPACKED_BYTES = 8 * 2**20  # a larger member is unpacked while it is read
UTF8_NAME_FLAG = 0x800

Photos = Path | Sequence[Path]


def open_pictures(photos: Photos, exclude: Sequence[str] = ()) -> Pictures:
    """The pictures of a collection, a plain folder or a zip file; or of a list of files and folders."""
    if not isinstance(photos, Path):
        return ListedPictures(photos, exclude)
    root = picture_root(photos)
    is_collection = images_table(photos) is not None
    if root is None:
        fix = "Put them in images/ or images.zip." if is_collection else "Check the path."
        raise InputError(f"{photos} holds no pictures. {fix}")
    return (ZipPictures if root.is_file() else FolderPictures)(root, is_collection, exclude)


class FolderPictures(Pictures):
    def _list(self, exclusion: Exclusion) -> Iterable[str]:
        self._paths = {_as_name(path): path for path in self._walk(exclusion)}
        return self._paths

    def _walk(self, exclusion: Exclusion) -> Iterable[str]:
        return walk_files(self.root, exclusion.matches, self._skip)

    def _skip(self, skipped: Skipped) -> None:
        self.skipped.append(Skipped(_as_name(skipped.name), skipped.reason))

    def path(self, name: str) -> Path:
        return (self.root / self._paths[name]).absolute()

    def open_file(self, name: str) -> IO[bytes]:
        return (self.root / self._paths[name]).open("rb")

    def stamp(self, name: str) -> str:
        try:
            status = (self.root / self._paths[name]).stat()
        except OSError:
            return ""  # such as a broken link, which is reported when it is opened
        # Editors can preserve the modification time, but not the change time.
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class ListedPictures(FolderPictures):
    """Files, and the pictures within folders, each named by its path as it was given."""

    def __init__(self, paths: Sequence[Path], exclude: Sequence[str]) -> None:
        if not paths:
            raise InputError("The list of photos is empty. Give at least one picture or folder.")
        self._given = paths
        super().__init__(Path(), False, exclude)

    def _walk(self, exclusion: Exclusion) -> Iterable[str]:
        found: dict[str, str] = {}  # by real path, as a file may be given twice
        for path in self._given:
            if path.is_dir():
                files = [(path / name).as_posix() for name in walk_files(path, on_skip=self._skip)]
            elif not path.exists():
                raise InputError(f"{path}: no such file or folder. Check the path.")
            elif not is_picture(path.name):
                raise InputError(f"{path} is not a picture. In a list, give only pictures and folders.")
            else:
                sidecars = [Path(f"{path}{SIDECAR_SUFFIX}"), path.with_suffix(SIDECAR_SUFFIX)]
                files = [file.as_posix() for file in (path, *filter(Path.is_file, sidecars))]
            for file in files:
                if not exclusion.matches(file):
                    found.setdefault(os.path.realpath(file), file)
        return found.values()


class ZipPictures(Pictures):
    def _list(self, exclusion: Exclusion) -> Iterable[str]:
        try:
            self._archive = zipfile.ZipFile(self.root)
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(f"{self.root} cannot be read: {error}. Copy or pack it again.") from error
        members = {_member_name(member): member for member in self._archive.infolist() if not member.is_dir()}
        visible = [name for name in members if not any(map(is_hidden, name.split("/")))]
        # Zipping the folder images/, rather than its files, puts its name before each of them.
        packed_whole = all(name.startswith("images/") for name in filter(is_picture, visible))
        self._members = {
            name.removeprefix("images/" if packed_whole else ""): members[name] for name in visible
        }
        excluded = set(filter(exclusion.matches, self._members))
        self.skipped += [Skipped(name, "it is excluded") for name in sorted(excluded)]
        return self._members.keys() - excluded

    def path(self, name: str) -> None:
        return None

    def __exit__(self, *_: object) -> None:
        self._archive.close()

    def open_file(self, name: str) -> IO[bytes]:
        member = self._members[name]
        if member.file_size > MAX_MEMBER_BYTES:
            raise ValueError(f"it expands to more than {MAX_MEMBER_BYTES >> 20} MB; unpack the zip file")
        if member.file_size > MAX_UNPACKED_BYTES:
            return self._archive.open(member)
        with self._archive.open(member) as file:
            return io.BytesIO(file.read(member.file_size))

    def stamp(self, name: str) -> str:
        return f"{self._members[name].file_size} {self._members[name].CRC}"


def _as_name(path: str) -> str:
    """Composed accents, as in images.csv. Bytes that are not UTF-8 are spelt out, to be storable."""
    text = path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return unicodedata.normalize("NFC", text)


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/").removeprefix("./")
    # macOS writes UTF-8 names without saying so.
    if not member.flag_bits & UTF8_NAME_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return _as_name(name)
