"""Which files on disk will be read. Quick, with no network access, and nothing is written."""

import hashlib
import os
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tagsvm.data.files import GENERATED_MARK
from tagsvm.data.official.catalogue import (
    CONTENTS,
    LEXICONS,
    NUSWIDE_PICTURES,
    OTHER_NAMES,
    Content,
    contents_of,
)
from tagsvm.data.pictures.listing import is_picture, walk_files
from tagsvm.errors import InputError

NLTK_PREFIXES = (
    *("~", sys.prefix, f"{sys.prefix}/share", f"{sys.prefix}/lib"),
    *("/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"),
)
PROCESS_RUN_ID = f"{secrets.token_hex(8)}-0"  # for callers that are no study
# These are found, but not searched: each holds 269,648 files.
_PICTURE_FOLDERS = {"nuswide": {name.lower() for name in NUSWIDE_PICTURES.folders}}


@dataclass(frozen=True)
class Located:
    """Where some content is: in one archive, in unpacked files, or in one folder or zip of pictures."""

    content: Content
    files: list[Path]
    archive: str | None  # its official name
    obtained: str  # "by hand", "NLTK data" or "downloaded"

    @property
    def place(self) -> Path:
        """The archive, or the folder that holds the unpacked files."""
        if self.archive or self.content.folders:
            return self.files[0]
        return Path(os.path.commonpath([file.parent for file in self.files]))


def raw_folder(data_dir: Path, dataset: str) -> Path:
    """Where people place files by hand. Nothing is ever written there."""
    return data_dir / "raw" / dataset


def download_folder(data_dir: Path, dataset: str) -> Path:
    """Where downloads go."""
    return data_dir / "downloads" / dataset


def first_download_path(data_dir: Path, content: Content) -> Path:
    """The file with the SHA-256 of the first archive that was downloaded for this content.

    The file beside it with the suffix .id has the id of the run that did so.
    """
    return download_folder(data_dir, content.dataset) / f"first-{content.name}.sha256"


def source_path(archive: Path) -> Path:
    """The file that says which source a download came from."""
    return archive.with_name(f"{archive.name}.source")


def locate(data_dir: Path, content: Content) -> Located | None:
    """Look among the files placed by hand, then on NLTK's search path, then among the downloads."""
    # MIRFLICKR-25K's two zips are MIR FLICKR's too, and need not be placed twice.
    for dataset in dict.fromkeys([content.dataset, content.dataset.removesuffix("25k")]):
        if found := _search(raw_folder(data_dir, dataset), content, "by hand"):
            return found
    if content.dataset in LEXICONS:
        archive = content.archives[0]
        for corpora in (folder / "corpora" for folder in nltk_search_path()):
            if found := _search(corpora / content.dataset, content, "NLTK data"):
                return found
            if os.access(corpora / archive, os.R_OK):
                return Located(content, [corpora / archive], archive, "NLTK data")
    # Last choice first: an archive that arrives later for other content then displaces nothing.
    for archive in reversed(content.archives):
        if (path := download_folder(data_dir, content.dataset) / archive).is_file():
            return Located(content, [path], archive, "downloaded")
    return None


def require(data_dir: Path, content: Content) -> Located:
    """As `locate`, for content that must be there."""
    if found := locate(data_dir, content):
        return found
    name = (content.archives or content.folders)[0]
    raise InputError(f"{name} is missing. Put it in {raw_folder(data_dir, content.dataset)}.")


def locate_part(data_dir: Path, dataset: str, part: str) -> list[Located]:
    """All that is there of one part."""
    return [found for content in contents_of(dataset, part) if (found := locate(data_dir, content))]


def is_present(data_dir: Path, dataset: str, part: str) -> bool:
    """Whether the part needs no download."""
    return all(content.optional or locate(data_dir, content) for content in contents_of(dataset, part))


def new_run_id(data_dir: Path) -> str:
    """A random id for one run of a study, then a bit for each content that has never been downloaded.

    The bits keep the run's fingerprints as they are, whichever study then does the downloading.
    """
    awaited = [not first_download_path(data_dir, content).is_file() for content in CONTENTS]
    return f"{secrets.token_hex(8)}-{sum(bit << place for place, bit in enumerate(awaited)):x}"


def fingerprint(
    data_dir: Path, dataset: str, part: str, digest: Callable[[Path], str], run_id: str = PROCESS_RUN_ID
) -> str:
    """A digest of what will be read, which is the same before and after the first download.

    The id of the run that waits for a download stands for its content. Results that were made from another
    folder's downloads, or from deleted ones, then never pass as current. `digest` gives a file's SHA-256.
    """
    lines = [
        f"{dataset} {content.name}: {_state(data_dir, content, digest, run_id)}"
        for content in contents_of(dataset, part)
    ]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _state(data_dir: Path, content: Content, digest: Callable[[Path], str], run_id: str) -> str:
    found = locate(data_dir, content)
    if found is None and (content.optional or not content.archives):
        return "none"
    if found and found.place.is_dir() and content.folders:
        return listing_digest(found.place)[0]
    if found and found.archive is None:
        return " ".join(sorted(f"{path.name.lower()}={digest(path)}" for path in found.files))
    record = first_download_path(data_dir, content)
    first = _read(record)
    if found and (content.optional or digest(found.place) != first):
        return digest(found.place)
    awaited = int(run_id.partition("-")[2], 16) >> CONTENTS.index(content) & 1
    return f"download {run_id if awaited or not first else _read(record.with_suffix('.id')) or first}"


def _read(path: Path) -> str:
    return path.read_text().strip() if path.is_file() else ""


def listing_digest(folder: Path) -> tuple[str, int]:
    """A digest of the pictures' names, sizes and dates, and their bytes in all. They take long to read."""
    statuses = {}
    for name in filter(is_picture, walk_files(folder)):
        with suppress(OSError):  # a broken link is reported when the picture is read
            statuses[name] = (folder / name).stat()
    listing = ascii([(name, status.st_size, status.st_mtime_ns) for name, status in statuses.items()])
    return hashlib.sha256(listing.encode()).hexdigest(), sum(status.st_size for status in statuses.values())


def lexicon_zip_or_folder(data_dir: Path, name: str) -> Path:
    """NLTK's zip of "wordnet" or "brown", or the folder that directly holds its files."""
    return require(data_dir, contents_of(name, "tags")[0]).place


def nltk_search_path() -> list[Path]:
    """`nltk.data.path`, without the second that importing NLTK takes."""
    named = [folder for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    usual = [f"{prefix}/nltk_data" for prefix in NLTK_PREFIXES]
    # Unlike Path.expanduser, this does not raise for an account with no home folder.
    return [Path(os.path.expanduser(folder)) for folder in named + usual]  # noqa: PTH111


def _search(root: Path, content: Content, obtained: str) -> Located | None:
    """Unpacked files come first: they may be there because the archive cannot be read."""
    paths = _paths_by_name(root, _PICTURE_FOLDERS.get(content.dataset, set()))
    for name in (f"{folder}{suffix}".lower() for folder in content.folders for suffix in ("", ".zip")):
        if name in paths:
            return Located(content, [Path(paths[name])], None, obtained)
    if content.required and not content.sample:
        names = sorted(filter(content.pattern.fullmatch, paths))
        if not content.lacks(names):
            if content.dataset not in LEXICONS and GENERATED_MARK.lower() in paths:
                names.append(GENERATED_MARK.lower())
            return Located(content, [Path(paths[name]) for name in names], None, obtained)
    for archive in reversed(content.archives):
        if path := paths.get(archive.lower()) or paths.get(OTHER_NAMES.get(archive, "").lower()):
            return Located(content, [Path(path)], archive, obtained)
    return None


def _paths_by_name(root: Path, picture_folders: set[str]) -> dict[str, str]:
    """Files and picture folders by lower-case base name. Of two with one name, the less deep one counts."""
    paths: dict[str, str] = {}
    folders = [str(root)]
    seen = set()
    for folder in folders:
        if (real := os.path.realpath(folder)) in seen or not os.access(f"{folder}/.", os.R_OK):
            continue
        seen.add(real)
        with os.scandir(folder) as listing:
            entries = [entry for entry in listing if not _is_bulk_or_clutter(entry.name)]
        for entry in sorted(entries, key=lambda entry: entry.name):
            if entry.is_dir() and entry.name.lower() not in picture_folders:
                folders.append(entry.path)
            elif entry.is_dir() or entry.is_file():
                paths.setdefault(entry.name.lower(), entry.path)
    return paths


def _is_bulk_or_clutter(name: str) -> bool:
    """Pictures, and MIR FLICKR's folders 0 to 99, would take seconds to list if someone unpacked them."""
    return name.startswith((".", "__MACOSX")) or name.endswith(".jpg") or (name.isdigit() and len(name) <= 2)
