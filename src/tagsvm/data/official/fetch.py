"""Settling the inputs before any work: disk space, the RAR reader, downloads and their checksums."""

import re
import shutil
import stat
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from tagsvm.data.files import write_text
from tagsvm.data.fingerprints import file_digest
from tagsvm.data.official.catalogue import ARCHIVES, CONTENTS, LEXICONS, Archive, Content, contents_of
from tagsvm.data.official.download import Downloader, SourceFailed, partial_files
from tagsvm.data.official.faults import BadArchive
from tagsvm.data.official.inputs import Located, download_folder, locate, locate_part, receipt_path
from tagsvm.data.official.members import check_holds, check_intact
from tagsvm.data.official.rars import rar_library
from tagsvm.data.official.shortfall import Shortfall
from tagsvm.errors import InputError, suggest

_PIN = re.compile(r"|md5:[0-9a-f]{32}|sha256:[0-9a-f]{64}")


def settle(
    data_dir: Path,
    needs: list[tuple[str, str]],
    later: list[tuple[str, str]],
    sources: dict[str, list[str]],
    checksums: dict[str, str],
    timeout: float,
    retries: int,
    work_bytes: int = 0,
) -> None:
    """Download what is missing of the (dataset, part) pairs in `needs`, or raise one `InputError`.

    `later` is only looked at to complete that error. `sources` and `checksums` go by archive name; an
    archive with no sources is not downloaded. `work_bytes` is the room needed besides the downloads.
    """
    _check_archive_names("sources", sources)
    fetcher = _Fetcher(data_dir, sources, _pins(checksums), Downloader(timeout, retries), Shortfall(data_dir))
    needed = _contents(needs)
    _check_disk_space(data_dir, needed, work_bytes)
    for content in needed:
        fetcher.settle(content, fetcher.download)
    if fetcher.shortfall:
        for content in _contents(later):
            if content not in needed:
                fetcher.settle(content, fetcher.probe)
        raise InputError(fetcher.shortfall.message([*needs, *later]))


def describe(
    data_dir: Path, dataset: str, part: str, checksums: Mapping[str, str] | None = None
) -> list[dict[str, Any]]:
    """For the record, each file that is read: `file`, `bytes`, `sha256`, `obtained` and `pin`.

    `obtained` is "by hand", "NLTK data" or "downloaded"; `pin` is "matches", "differs" or "none".
    """
    pins = _pins(checksums or {})
    files = {path: found for found in locate_part(data_dir, dataset, part) for path in found.files}
    records = []
    for path, found in files.items():
        sha256 = file_digest(path)
        pin = pins[found.archive.name] if found.archive else ""
        verdict = "none" if not pin else "matches" if _checksum(path, pin, sha256) == pin else "differs"
        size = path.stat().st_size
        records.append(
            {"file": path.name, "bytes": size, "sha256": sha256, "obtained": found.obtained, "pin": verdict}
        )
    return records


@dataclass
class _Fetcher:
    data_dir: Path
    sources: dict[str, list[str]]
    pins: dict[str, str]
    downloader: Downloader
    shortfall: Shortfall
    failed: dict[str, str] = field(default_factory=dict)  # by address: one archive may serve two contents

    def settle(self, content: Content, attempt: Callable[[Content, Archive, str], None]) -> None:
        """Check the content if it is there, else try its sources in order. Failures go in the shortfall."""
        try:
            if found := locate(self.data_dir, content):
                check_holds(found)
            elif not content.optional:
                self._try_sources(content, attempt)
        except InputError as error:
            self.shortfall.unusable[content] = str(error)
        except OSError as error:
            place = error.filename or download_folder(self.data_dir, content.dataset)
            self.shortfall.unusable[content] = (
                f"{place}: {error.strerror}. Mend that, or set another data_dir."
            )

    def _try_sources(self, content: Content, attempt: Callable[[Content, Archive, str], None]) -> None:
        answers = []
        if any(archive.name.endswith(".rar") for archive in content.archives):
            try:
                rar_library()
            except InputError:
                self.shortfall.missing[content] = []
                raise
        for archive in content.archives:
            for url in self.sources.get(archive.name, []):
                if url not in self.failed:
                    try:
                        return attempt(content, archive, url)
                    except SourceFailed as failure:
                        self.failed[url] = str(failure)
                answers.append(f"{url}: {self.failed[url]}")
        self.shortfall.missing[content] = answers
        return None

    def probe(self, content: Content, archive: Archive, url: str) -> None:
        self.downloader.probe(url)
        self.shortfall.postponed.append(content)

    def download(self, content: Content, archive: Archive, url: str) -> None:
        target = download_folder(self.data_dir, content.dataset) / archive.name
        target.parent.mkdir(parents=True, exist_ok=True)
        # Runs that share a data folder take turns, and the second finds the file there.
        with FileLock(target.with_name(f".{archive.name}.lock")):
            if target.exists():
                return
            partial = self.downloader.download(url, target)
            served = [other for other in CONTENTS if archive in other.archives]
            try:
                sha256 = _verify(partial, archive, served, self.pins[archive.name])
            except SourceFailed:
                partial.unlink()
                raise
            for receipt in (receipt_path(self.data_dir, other) for other in served):
                if not receipt.exists():
                    write_text(receipt, f"{sha256}\n")
            if content.dataset in LEXICONS:
                _forbid_writing_by_others(partial, target.parent)
            partial.replace(target)
            for leftover in partial_files(target):
                leftover.unlink()
        if receipt_path(self.data_dir, content).read_text().strip() != sha256:
            # The run was planned while the file was missing, when its fingerprint was that of the first.
            raise InputError(
                f"{target} differs from the one that was first downloaded, so all that depends on it must be "
                "redone. The next run does that."
            )


def _verify(path: Path, archive: Archive, contents: list[Content], pin: str) -> str:
    """The SHA-256 of a download that is fit to keep."""
    try:
        for content in contents:
            # With no pin, the members' own CRCs are the only sign of damage.
            check = check_holds if pin else check_intact
            check(Located(content, [path], archive, "downloaded"))
    except BadArchive as error:
        raise SourceFailed(error.reason) from error
    sha256 = file_digest(path)
    if pin and (checksum := _checksum(path, pin, sha256)) != pin:
        raise SourceFailed(f"its checksum is {checksum}, but {pin} is pinned")
    return sha256


def _checksum(path: Path, pin: str, sha256: str) -> str:
    """The file's checksum in the pin's algorithm and form."""
    algorithm = pin.partition(":")[0]
    return f"{algorithm}:{sha256 if algorithm == 'sha256' else file_digest(path, algorithm)}"


def _forbid_writing_by_others(*paths: Path) -> None:
    """NLTK distrusts data that the group can write, and clusters often have umask 002."""
    for path in paths:
        path.chmod(stat.S_IMODE(path.stat().st_mode) & ~(stat.S_IWGRP | stat.S_IWOTH))


def _contents(parts: list[tuple[str, str]]) -> list[Content]:
    return list(dict.fromkeys(content for dataset, part in parts for content in contents_of(dataset, part)))


def _pins(checksums: Mapping[str, str]) -> dict[str, str]:
    _check_archive_names("checksums", checksums)
    pins = {name: checksums.get(name, archive.pin).lower() for name, archive in ARCHIVES.items()}
    for name, pin in pins.items():
        if not _PIN.fullmatch(pin):
            raise InputError(f"The checksum of {name} must be 'sha256:<64 digits>', 'md5:<32 digits>' or ''.")
    return pins


def _check_archive_names(setting: str, by_name: Mapping[str, object]) -> None:
    for name in by_name.keys() - ARCHIVES.keys():
        raise InputError(f"The {setting} name an unknown archive, '{name}'. {suggest(name, ARCHIVES)}")


def _check_disk_space(data_dir: Path, contents: list[Content], work_bytes: int) -> None:
    to_come = {
        download_folder(data_dir, content.dataset) / content.archives[0].name: content.archives[0].size
        for content in contents
        if not content.optional and not locate(data_dir, content)
    }
    arrived = [max((p.stat().st_size for p in partial_files(target)), default=0) for target in to_come]
    needed = work_bytes + sum(
        max(size - done, 0) for size, done in zip(to_come.values(), arrived, strict=True)
    )
    folder = data_dir.absolute()
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    if free < needed:
        raise InputError(
            f"{folder} needs {needed / 1e9:.2f} GB of free space for downloads and prepared data, and has "
            f"{free / 1e9:.2f} GB. Make room, or set data_dir to a folder on a larger disk."
        )
