"""Which files are a user's pictures, and naming them in messages. Standard library only."""

import fnmatch
import glob
import logging
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tagsvm.data.published import LISTS, our_files

FINISHED_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp"),
    *(".tif", ".tiff", ".webp", ".heic", ".heif", ".hif", ".avif"),
)
RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".iiq", ".kdc", ".mef", ".mos"),
    *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f"),
)
# Such a file and a finished picture of the same name are one photo.
SOURCE_SUFFIXES = (*RAW_SUFFIXES, ".psd", ".mpo", ".jp2", ".ppm", ".pgm", ".pbm", ".pnm")
SIDECAR_SUFFIX = ".xmp"

# What decoding may hold in one process, however many threads there are.
DECODING_MB = 1000

# The bins, snapshots and previews of macOS, Windows, network drives, Lightroom and Nextcloud.
SYSTEM_FOLDER = re.compile(
    r"__MACOSX|Network Trash Folder|Temporary Items|\$RECYCLE\.BIN|RECYCLER|System Volume Information"
    r"|lost\+found|[#@]recycle(\.bin)?|[#@~]snapshots?|~snapsht|@eaDir|@sharesnap|@Recently-Snapshot"
    r"|@Transcode|@__thumb|@GMT-[\d.-]+|trashbox|.*\.lrdata|appdata_oc\w+|files_trashbin|files_versions",
    re.IGNORECASE,
)
APPLE_LIBRARY_SUFFIXES = (".photoslibrary", ".photolibrary", ".aplibrary")
CACHE_MARKS = {"CACHEDIR.TAG", ".ppstorage"}  # the second is PhotoPrism's
RESULTS_MARKS = {LISTS, "work", "inputs"}  # only a folder with one of these can hold a study's results

logger = logging.getLogger(__name__)


class Skipped(NamedTuple):
    """A file or folder that is left out."""

    name: str
    reason: str


def is_picture(name: str) -> bool:
    return name.lower().endswith(FINISHED_SUFFIXES) or is_source(name)


def is_source(name: str) -> bool:
    return name.lower().endswith(SOURCE_SUFFIXES)


def is_raw(name: str) -> bool:
    return name.lower().endswith(RAW_SUFFIXES)


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(SIDECAR_SUFFIX)


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name is none of the user's photos."""
    return name.startswith(".") or bool(SYSTEM_FOLDER.fullmatch(name))


class Exclusion:
    """Shell patterns, each for a file or folder at any depth below `root`, in any letter case."""

    def __init__(self, root: Path, patterns: Sequence[str]) -> None:
        self._root = root
        self._expressions = {pattern: self._compile(pattern) for pattern in patterns}
        self._used: set[str] = set()

    def _compile(self, pattern: str) -> re.Pattern[str]:
        spellings = [re.sub(r"^(\*\*?/|\./|/)+|(/\*\*?|/)+$", "", pattern)]
        if (path := Path(pattern).resolve()).is_relative_to(self._root.resolve()):  # as a shell completes it
            spellings.append(path.relative_to(self._root.resolve()).as_posix())
        spellings += [glob.escape(spelling) for spelling in spellings]  # brackets may be part of a name
        return re.compile("|".join(fnmatch.translate(f"*/{_folded(spelling)}/*") for spelling in spellings))

    def matches(self, name: str) -> bool:
        """Whether this relative path is excluded."""
        if not self._expressions:
            return False
        path = f"/{_folded(name)}/"
        matching = {pattern for pattern, expression in self._expressions.items() if expression.match(path)}
        self._used |= matching
        return bool(matching)

    def report_unused(self) -> None:
        for pattern in sorted(self._expressions.keys() - self._used):
            logger.warning("%s: nothing here matches the excluded pattern '%s'.", self._root, pattern)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def walk_files(
    folder: Path,
    is_excluded: Callable[[str], bool] = lambda name: False,
    on_skip: Callable[[Skipped], None] | None = None,
) -> Iterator[str]:
    """The relative paths of the user's files below a folder. A linked folder is entered once."""

    def skip(path: Path, reason: str) -> None:
        if on_skip:
            on_skip(Skipped(path.relative_to(folder).as_posix(), reason))

    def report_unlisted(error: OSError) -> None:
        if on_skip:
            logger.warning("%s cannot be read: %s. Its pictures are skipped.", error.filename, error.strerror)
        skip(Path(error.filename), f"it cannot be read: {error.strerror}")

    entered = set()
    results: set[str] = set()
    for place, subfolders, names in os.walk(folder, onerror=report_unlisted, followlinks=True):
        parent = Path(place)
        prefix = "".join(f"{part}/" for part in parent.relative_to(folder).parts)
        if (real := os.path.realpath(place)) in entered or (prefix and CACHE_MARKS.intersection(names)):
            skip(parent, "it is read under another name" if real in entered else "it is a cache")
            subfolders.clear()
            continue
        entered.add(real)
        if RESULTS_MARKS.intersection(subfolders):
            results |= {path.relative_to(folder).as_posix() for path in our_files(parent)}
        siblings = set(subfolders)
        subfolders.clear()
        for name in sorted(siblings):
            if is_hidden(name) or _holds_previews(parent, name, siblings):
                skip(parent / name, "it is hidden, or holds a program's previews, snapshots or bin")
            elif is_excluded(prefix + name):
                skip(parent / name, "it is excluded")
            elif _links_within(parent / name, folder):
                skip(parent / name, "it is read under another name")
            else:
                subfolders.append(name)
        for name in sorted(names):
            if name.startswith(".") or prefix + name in results:
                continue
            if not is_sidecar(name) and is_excluded(prefix + name):
                skip(parent / name, "it is excluded")
            else:
                yield prefix + name


def _links_within(path: Path, folder: Path) -> bool:
    """A folder goes by its own name, so that its photos' ids depend neither on links nor on exclusions."""
    if not (path.is_symlink() and path.resolve().is_relative_to(folder.resolve())):
        return False
    return not any(map(is_hidden, path.resolve().relative_to(folder.resolve()).parts))


def _holds_previews(parent: Path, name: str, siblings: set[str]) -> bool:
    """Apple Photos and Immich keep theirs in folders with ordinary names."""
    if parent.suffix.lower() in APPLE_LIBRARY_SUFFIXES:
        return name.lower() not in ("originals", "masters")
    return name in ("thumbs", "encoded-video", "profile") and (
        {"thumbs", "encoded-video"} <= siblings or os.path.lexists(parent / name / ".immich")
    )


def holds_pictures(folder: Path) -> bool:
    return any(map(is_picture, walk_files(folder)))


def name_some(names: Sequence[str], shown: int = 3) -> str:
    """The first few names in quotes, and how many more there are."""
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(f"'{name}'" for name in names[:shown]) + rest
