"""The decisions that a user saved in a gallery: this photo does, or does not, show that keyword.

A page can only save by downloading, so the files are looked for in Downloads as well as in the library.
"""

import json
import logging
import os
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from platformdirs import user_downloads_path

from tagsvm.data.files import write_text
from tagsvm.errors import InputError

FILE_STEM = "tagsvm-decisions"
OWN_FILE = f"{FILE_STEM}.json"
HEADER = {"tagsvm_kind": "decisions", "format_version": 1}

Decisions = dict[tuple[str, str], bool]
"""For a photo's id and a keyword, whether the user accepted it. The latest decision comes last."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """`library` may be relative to the file. `accepted` is None where a decision was taken back.

    `time` is ISO 8601, in UTC.
    """

    library: str
    id: str
    keyword: str
    accepted: bool | None
    time: str


def read_decisions(folder: Path, file: Path | None = None, ids: Iterable[str] = ()) -> Decisions:
    """The decisions on a library's photos: from the downloads, from `file`, and from its own folder, those
    above it and those that hold the `ids`."""
    files = _entries_by_file(folder.resolve(), file, ids)
    decisions = {(one.id, one.keyword): one.accepted for one in _latest(files) if one.accepted is not None}
    if files:
        accepted = sum(decisions.values())
        logger.info(
            "Your review accepted %s and rejected %s, according to %s.",
            f"{accepted:,}",
            f"{len(decisions) - accepted:,}",
            ", ".join(map(str, files)),
        )
    return decisions


def keep_decisions(folder: Path, file: Path | None = None) -> None:
    """Gather the decisions in the library's own file, which outlasts the downloads and moves with it."""
    folder = folder.resolve()
    files = _entries_by_file(folder, file)
    if files.keys() - {folder / OWN_FILE}:
        entries = [asdict(entry) for entry in _latest(files)]
        write_text(folder / OWN_FILE, json.dumps(HEADER | {"decisions": entries}, indent=1))


def _entries_by_file(folder: Path, file: Path | None, ids: Iterable[str] = ()) -> dict[Path, list[Entry]]:
    pattern = f"{FILE_STEM}*.json"
    downloads = user_downloads_path().resolve()
    handed_over = [*(sorted(folder.glob(pattern)) if folder != downloads else []), *([file] if file else [])]
    kept_nearby = [path for place in _related(folder, ids) for path in place.glob(OWN_FILE)]
    files = {}
    for path in dict.fromkeys([*sorted(downloads.glob(pattern)), *kept_nearby, *handed_over]):
        entries = _read_file(path)
        places = {name: path.resolve().parent / name for name in {entry.library for entry in entries}}
        if path in handed_over:  # a library that is gone from its place has moved here
            places = {name: place if place.exists() else folder for name, place in places.items()}
        if within := _within(folder, entries, places):
            files[path] = within
        elif entries and path in handed_over:
            logger.warning("%s is not used, as it is about the photos in %s.", path, entries[0].library)
    return files


def _related(folder: Path, ids: Iterable[str]) -> list[Path]:
    """The folders that may have been tagged as a library of their own, with some of these photos."""
    holding = {folder / name for name in {image_id.rpartition("/")[0] for image_id in ids}} | {folder}
    return sorted(holding.union(*(place.parents for place in holding)))


def _within(folder: Path, entries: list[Entry], places: dict[str, Path]) -> list[Entry]:
    """The entries on photos in this folder, with the ids that they have there. One may be its subfolder's.

    Ids have composed accents, even where a folder's name does not.
    """
    return [
        replace(entry, library=".", id=unicodedata.normalize("NFC", photo.relative_to(folder).as_posix()))
        for entry in entries
        if (photo := Path(os.path.normpath(places[entry.library] / entry.id))).is_relative_to(folder)
    ]


def _latest(files: dict[Path, list[Entry]]) -> list[Entry]:
    entries = sorted((entry for some in files.values() for entry in some), key=lambda entry: entry.time)
    latest = {(entry.id, entry.keyword): entry for entry in entries}
    return sorted(latest.values(), key=lambda entry: entry.time)


def _read_file(path: Path) -> list[Entry]:
    from pydantic import TypeAdapter

    try:
        content = json.loads(path.read_bytes())
        if any(content[key] != value for key, value in HEADER.items()):
            raise ValueError("another kind or version")
        return TypeAdapter(list[Entry]).validate_python(content["decisions"])
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} holds no decisions that this version of tagsvm can read. "
            "Save them again from the gallery, and delete this file."
        ) from error
