"""Zip archives whose bytes depend on their members alone."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

MARKER = "GENERATED.json"


def write_zip(target: Path | IO[bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Deflate the members in the given order, all dated 1980."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o40755 if entry.is_dir() else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
