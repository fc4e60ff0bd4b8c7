"""The decisions that a user saved in a gallery: this photo does, or does not, show that keyword.

A page can only save by downloading, so the files are looked for in Downloads as well as in the library.
"""

import json
import logging
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from platformdirs import user_downloads_path

from tagsvm.data.files import write_text
from tagsvm.errors import InputError

FILE_STEM = "tagsvm-decisions"
HEADER = {"tagsvm_kind": "decisions", "format_version": 1}

Decisions = dict[tuple[str, str], bool]
"""For a photo's id and a keyword, whether the user accepted it. The latest decision comes last."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    """`accepted` is None where a decision was taken back. `time` is ISO 8601, in UTC."""

    library: str
    id: str
    keyword: str
    accepted: bool | None
    time: str


def read_decisions(folder: Path, file: Path | None = None) -> Decisions:
    """The decisions on a library's photos, from its own folder, from the downloads and from `file`."""
    files = _entries_by_file(folder, file)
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
    own = folder / f"{FILE_STEM}.json"
    files = _entries_by_file(folder, file)
    if files.keys() - {own}:
        entries = [asdict(entry) for entry in _latest(files)]
        write_text(own, json.dumps(HEADER | {"decisions": entries}, indent=1))


def _entries_by_file(folder: Path, file: Path | None) -> dict[Path, list[Entry]]:
    pattern = f"{FILE_STEM}*.json"
    downloaded = sorted(user_downloads_path().glob(pattern))
    handed_over = [*sorted(folder.glob(pattern)), *([file] if file else [])]
    files = {}
    for path in dict.fromkeys([*downloaded, *handed_over]):
        entries = _read_file(path)
        within = _within(folder.resolve(), entries)
        # A file that was put in the library, but names another, has moved here together with its photos.
        if kept := within or (entries if path in handed_over else []):
            files[path] = kept
    return files


def _within(folder: Path, entries: list[Entry]) -> list[Entry]:
    """The entries on photos in this folder, with the ids that they have there. One may be its subfolder's."""
    return [
        replace(entry, library=str(folder), id=photo.relative_to(folder).as_posix())
        for entry in entries
        if (photo := Path(os.path.normpath(Path(entry.library, entry.id)))).is_relative_to(folder)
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
