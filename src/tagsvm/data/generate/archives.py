"""Zip archives whose bytes depend on their members alone."""

import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO


def write_zip(target: Path | IO[bytes], members: Iterable[tuple[str, bytes]]) -> None:
    """Pack the members in the given order, all dated 1980. JPEGs would not shrink, and are stored."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o40755 if entry.is_dir() else 0o100644) << 16
            method = zipfile.ZIP_DEFLATED if content and not name.endswith(".jpg") else zipfile.ZIP_STORED
            archive.writestr(entry, content, method, compresslevel=1)
