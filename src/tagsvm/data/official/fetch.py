"""Downloading what is missing of one part of a data set, from the first source that has a good copy."""

import shutil
import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from filelock import FileLock

from tagsvm.data.files import write_text
from tagsvm.data.fingerprints import file_digest
from tagsvm.data.official import addresses
from tagsvm.data.official.addresses import CAPTURES, ZIPS
from tagsvm.data.official.captures import capture_addresses
from tagsvm.data.official.catalogue import (
    CONTENTS,
    LEXICONS,
    MIRFLICKR_FEATURES,
    MIRFLICKR_TAGS,
    Content,
    contents_of,
)
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.data.official.download import Downloader, partial_files
from tagsvm.data.official.faults import BadArchive
from tagsvm.data.official.inputs import (
    PROCESS_RUN_ID,
    Located,
    download_folder,
    first_download_path,
    locate,
    source_path,
)
from tagsvm.data.official.members import check_holds, generated_counts, read_members
from tagsvm.data.official.mirror import take_from_mirror
from tagsvm.data.official.missing import fault_of
from tagsvm.data.official.numbered import numbered_files
from tagsvm.data.retries import Refused, RequestFailed
from tagsvm.errors import InputError


def fetch(
    data_dir: Path,
    dataset: str,
    part: str,
    *,
    run_id: str = PROCESS_RUN_ID,
    sources: Mapping[str, Sequence[str]] = MappingProxyType({}),
    checksums: Mapping[str, str] = MappingProxyType({}),
    timeout: float = 30.0,
    retries: int = 3,
) -> None:
    """Download all that can be had, then raise one `InputError` for the rest.

    `sources` and `checksums` replace those of the archives that they name.
    """
    sources = {**addresses.default_sources(), **sources}
    fetcher = _Fetcher(data_dir, run_id, sources, checksums, Downloader(timeout, retries))
    if failures := [text for content in contents_of(dataset, part) if (text := fetcher.fetch(content))]:
        raise InputError("\n\n".join([*failures, "Then run the same command again."]))


@dataclass
class _Fetcher:
    data_dir: Path
    run_id: str
    sources: Mapping[str, Sequence[str]]
    checksums: Mapping[str, str]
    downloader: Downloader
    failed: dict[str, list[str]] = field(default_factory=dict)  # by archive: one may serve two contents

    def fetch(self, content: Content) -> str:
        """Why the content cannot be read even now; nothing if it can."""
        fault = fault_of(self.data_dir, content)
        try:
            if fault and fault.is_absent:
                self._download(content)
                fault = fault_of(self.data_dir, content)
        except InputError as error:
            return str(error)
        except OSError as error:
            place = error.filename or download_folder(self.data_dir, content.dataset)
            return f"{place}: {error.strerror}. Mend that, or set another data_dir."
        if fault is None:
            return ""
        tried = [f"  Tried {answer}" for name in content.archives for answer in self.failed.get(name, [])]
        return "\n".join([f"Missing: {fault.name}", *tried, f"  {fault.advice}"])

    def _download(self, content: Content) -> None:
        for archive in content.archives:
            if archive in self.failed or not self.sources.get(archive):
                continue
            target = download_folder(self.data_dir, content.dataset) / archive
            target.parent.mkdir(parents=True, exist_ok=True)
            # Jobs and studies that share a data folder take turns, and the second finds the file there.
            with FileLock(target.with_name(f".{archive}.lock")):
                if locate(self.data_dir, content):
                    return
                if target.is_symlink():
                    raise InputError(
                        f"{target} is a link to {target.readlink()}, which is not there. Bring that file "
                        "back, or remove the link to have it downloaded."
                    )
                _check_disk_space(target, content)
                served = [
                    one for one in CONTENTS if one.dataset == content.dataset and archive in one.archives
                ]
                if sha256 := self._try_sources(target, served):
                    _check_is_first(target, sha256, first_download_path(self.data_dir, content))
                    return

    def _try_sources(self, target: Path, served: list[Content]) -> str | None:
        """The SHA-256 of the archive, once it lies at `target`."""
        answers = []
        for listed in self.sources[target.name]:
            try:
                sources = self._resolved(listed)
            except RequestFailed as failure:
                answers.append(f"{addresses.shown(target.name, listed)}: {failure}")
                continue
            for source in sources:
                try:
                    return self._download_from(source, target, served)
                except RequestFailed as failure:
                    answers.append(f"{addresses.shown(target.name, source)}: {failure}")
        self.failed[target.name] = answers
        return None

    def _resolved(self, source: str) -> list[str]:
        if not source.startswith(CAPTURES):
            return [source]
        return capture_addresses(self.downloader, source.removeprefix(CAPTURES))

    def _download_from(self, source: str, target: Path, served: list[Content]) -> str:
        if source.startswith(ZIPS):
            partial = take_from_mirror(self.downloader, source.removeprefix(ZIPS), target, served)
        else:
            partial = self.downloader.download(source, target)
        try:
            _verify(partial, target.name, served, addresses.pin_of(target.name, source, self.checksums))
        except Refused:
            partial.unlink()
            raise
        sha256 = file_digest(partial)
        # The archive comes last, so that whoever sees it also sees its records.
        for record in (first_download_path(self.data_dir, content) for content in served):
            if not record.exists():
                write_text(record.with_suffix(".id"), self.run_id)
                write_text(record, f"{sha256}\n")
        write_text(source_path(target), f"{addresses.shown(target.name, source)}\n")
        if served[0].dataset in LEXICONS:
            _forbid_writing_by_others(partial, target.parent)
        partial.replace(target)
        for leftover in partial_files(target):
            leftover.unlink()
        return sha256


def _verify(path: Path, archive: str, contents: list[Content], pin: str) -> None:
    """Refuse a download that is not fit to keep."""
    # With no pin, the members' own CRCs are the only sign of damage.
    check = check_holds if pin else _check_intact
    try:
        for content in contents:
            check(Located(content, [path], archive, "downloaded"))
    except BadArchive as error:
        raise Refused(error.reason) from error
    except InputError as error:
        raise Refused("it does not hold every image once") from error
    algorithm, _, expected = pin.partition(":")
    if pin and (checksum := file_digest(path, algorithm)) != expected:
        raise Refused(f"its checksum is {algorithm}:{checksum}, but {pin} is pinned")


def _check_intact(found: Located) -> None:
    """Unpack all that will be read."""
    check_holds(found)
    pieces: Iterator[object]
    if found.content in (MIRFLICKR_TAGS, MIRFLICKR_FEATURES):
        generated = generated_counts([found])
        pieces = numbered_files(
            found.place, generated["images"] if generated else OFFICIAL["mirflickr"].images
        )
    else:
        pieces = (chunk for member in read_members(found) for chunk in member.chunks)
    for _ in pieces:
        pass


def _check_is_first(target: Path, sha256: str, record: Path) -> None:
    """The run was planned while the file was missing, when its fingerprint was that of the first download."""
    if record.read_text().strip() != sha256:
        raise InputError(
            f"{target} differs from the one that was first downloaded, so all that depends on it must be "
            "redone. The next run does that."
        )


def _forbid_writing_by_others(*paths: Path) -> None:
    """NLTK distrusts data that the group can write, and clusters often have umask 002."""
    for path in paths:
        mode = stat.S_IMODE(path.stat().st_mode)
        # Only its owner may change a folder, and another study may have made it.
        if mode & (stat.S_IWGRP | stat.S_IWOTH) and path.stat().st_uid == paths[0].stat().st_uid:
            path.chmod(mode & ~(stat.S_IWGRP | stat.S_IWOTH))


def _check_disk_space(target: Path, content: Content) -> None:
    prepared = 0
    if content.part == "features":
        dataset = OFFICIAL[content.dataset]
        # Four bytes a value, and about as much again for the models and scores.
        prepared = 2 * 4 * dataset.images * sum(dataset.features.values())
    arrived = max((path.stat().st_size for path in partial_files(target)), default=0)
    needed = prepared + max(addresses.published()[target.name].size - arrived, 0)
    free = shutil.disk_usage(target.parent).free
    if free < needed:
        raise InputError(
            f"{target} and the data prepared from it need {needed / 1e9:.2f} GB of free space, and there are "
            f"{free / 1e9:.2f} GB. Make room, or set data_dir to a folder on a larger disk."
        )
