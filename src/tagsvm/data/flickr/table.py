"""Adding harvested photos to images.csv, which the user may have edited since."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from tagsvm.data.collection.table import find_row, read_rows
from tagsvm.data.files import replacing
from tagsvm.data.flickr.options import LICENCES
from tagsvm.data.flickr.photos import Photo
from tagsvm.data.spreadsheet import FORMULA_STARTS, as_text
from tagsvm.errors import InputError

COLUMNS = ("id", "tags", "split", "owner", "licence", "url")


def listed_ids(path: Path) -> set[str]:
    """The ids in the table, if there is one."""
    if not path.exists():
        return set()
    line, separator, header = _header(path)
    column = header.index("id")
    return {cells[column].strip() for _, cells in read_rows(path, separator, line) if len(cells) > column}


def append_photos(path: Path, photos: Sequence[Photo]) -> None:
    """Add rows with the table's own separator and columns. What it holds stays, byte for byte."""
    listed = listed_ids(path)
    if not (new := [photo for photo in photos if photo.id not in listed]):
        return
    if path.exists():
        (_, separator, header), old = _header(path), path.read_bytes()
    else:
        # Without the byte-order mark, Excel garbles accents.
        separator, header, old = ",", list(COLUMNS), ",".join(COLUMNS).encode("utf-8-sig")
    newline = "\r\n" if b"\r\n" in old else "\n"
    rows = io.StringIO("" if old.endswith((b"\n", b"\r")) else newline, newline="")
    rows.seek(0, io.SEEK_END)
    writer = csv.writer(rows, delimiter=separator, lineterminator=newline)
    writer.writerows([cells.get(name, "") for name in header] for cells in map(_cells, new))
    with replacing(path) as temporary:
        temporary.write_bytes(old + rows.getvalue().encode())


def _header(path: Path) -> tuple[int, str, list[str]]:
    if found := find_row(path, lambda names: {"id", "tags", "owner", "licence", "url"} <= set(names)):
        return found
    raise InputError(
        f"{path} lacks one of the columns id, tags, owner, licence and url, so photos cannot be added "
        "with their credit. Put the column back, or choose a new folder."
    )


def _cells(photo: Photo) -> dict[str, str]:
    """No cell starts a formula, and none has a semicolon, where some spreadsheets would start a new cell."""
    tags = photo.tags.replace(",", "").replace(";", "").strip()
    owner = (photo.owner_name or photo.owner).replace(";", ",").strip()
    return {
        "id": photo.id,
        # A comma separates tags, so unlike the usual apostrophe it does not become part of the first.
        "tags": f",{tags}" if tags.startswith(FORMULA_STARTS) else tags,
        "split": "train",
        "owner": as_text(owner),
        "licence": LICENCES[photo.licence][1],
        "url": photo.page,
    }
