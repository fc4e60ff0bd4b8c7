"""Zip archives whose bytes depend on their members alone, and the mark of generated data."""

import json
import zipfile
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import IO

from tagsvm.data.files import GENERATED_MARK, replacing


def marker_member(**facts: object) -> tuple[str, bytes]:
    """The name and content of the file that says that the data is generated."""
    return GENERATED_MARK, json.dumps(facts).encode()


def write_zip(target: Path | IO[bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Deflate the members in the given order, all dated 1980."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o40755 if entry.is_dir() else 0o100644) << 16
            method = zipfile.ZIP_DEFLATED if content else zipfile.ZIP_STORED
            archive.writestr(entry, content, method, compresslevel=1)


def write_marked_zip(path: Path, marker: tuple[str, bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Replace `path` with a zip whose first member is the marker."""
    with replacing(path) as temporary:
        write_zip(temporary, chain([marker], members))


def is_marked(path: Path) -> bool:
    """Whether this zip or RAR starts with the marker, as every generated archive does."""
    with path.open("rb") as file:
        return GENERATED_MARK.encode() in file.read(80)
