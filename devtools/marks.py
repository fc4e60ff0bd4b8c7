"""The mark that keeps a made-up archive from passing as the official one."""

import json
from collections.abc import Collection, Iterable
from itertools import chain
from pathlib import Path

from tagsvm.data.files import GENERATED_MARK, replacing
from tagsvm.data.generate.archives import write_zip
from tagsvm.errors import InputError


def marker_member(**facts: object) -> tuple[str, bytes]:
    """The name and content of the file that says that the data is generated."""
    return GENERATED_MARK, json.dumps(facts).encode()


def write_marked_zip(path: Path, marker: tuple[str, bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Replace `path` with a zip whose first member is the marker."""
    with replacing(path) as temporary:
        write_zip(temporary, chain([marker], members))


def earlier_archives(folder: Path, names: Collection[str]) -> list[Path]:
    """The marked archives of these names that a folder holds. A folder with anything else is refused."""
    paths = sorted(folder.glob("[!.]*"))
    for path in paths:
        if path.name not in names or not _is_marked(path):
            raise InputError(f"{path} is not a generated archive. Choose an empty folder.")
    return paths


def _is_marked(path: Path) -> bool:
    """Whether this zip or RAR starts with the marker, as every generated archive does."""
    with path.open("rb") as file:
        return GENERATED_MARK.encode() in file.read(80)
