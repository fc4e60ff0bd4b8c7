"""The rows of images.csv. Standard library only."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tagsvm.data.collection.table import find_row, read_rows
from tagsvm.errors import InputError

COLUMNS = ("id", "tags", "split", "labels")
IS_TEST = {"": False, "train": False, "test": True}


class Row(NamedTuple):
    line: int
    id: str
    tags: list[str]
    is_test: bool
    labels: str  # the cell as it is


def read_table(path: Path) -> Iterator[Row]:
    """The rows, whose ids are unique."""
    lines: dict[str, int] = {}
    for line, image_id, tags, split, labels in _read_cells(path):
        if not image_id:
            raise InputError(f"{path}, line {line}: the id is empty. Fill it in, or delete the row.")
        if (first := lines.setdefault(image_id, line)) != line:
            raise InputError(
                f"{path}, line {line}: the id '{image_id}' is already on line {first}. "
                "Give each image one row and its own id."
            )
        if (is_test := IS_TEST.get(split.lower())) is None:
            raise InputError(f"{path}, line {line}: the split '{split}' is unknown. Write train or test.")
        yield Row(line, image_id, tags.replace(",", " ").replace(";", " ").split(), is_test, labels)
    if not lines:
        raise InputError(f"{path} lists no images. Add a row for each below the header.")


def _read_cells(path: Path) -> Iterator[tuple[int, str, str, str, str]]:
    """Each row's line number and its cells of `COLUMNS`; a missing cell is empty."""
    header_line, separator, header = _find_header(path)
    width = max(position for position, name in enumerate(header, 1) if name)
    # The last cell of a padded row is empty, and stands in for a column that is absent.
    image_id, tags, split, labels = (header.index(name) if name in header else -1 for name in COLUMNS)
    padding = [""] * width
    for line, cells in read_rows(path, separator, header_line):
        if len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{path}, line {line}: the row has {len(cells)} cells and the header {len(header)}. "
                f"Put a cell that holds {separator!r} in quotes, or separate its words with spaces."
            )
        cells += padding
        yield line, cells[image_id].strip(), cells[tags], cells[split].strip(), cells[labels]


def _find_header(path: Path) -> tuple[int, str, list[str]]:
    found = find_row(path, lambda names: "id" in names and "tags" in names)
    if not found:
        raise InputError(f"{path} has no header with the columns id and tags. Begin it with 'id,tags'.")
    line, _, header = found
    for name in COLUMNS:
        if header.count(name) > 1:
            raise InputError(f"{path}, line {line}: there are two columns named '{name}'. Keep one.")
    return found
