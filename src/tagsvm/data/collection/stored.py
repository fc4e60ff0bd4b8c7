"""Features that come with a collection: .npz or .csv joined on the id, or .npy in the order of its rows."""

import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagsvm.data.collection.concepts import NOT_LABELLED
from tagsvm.data.collection.layout import images_table
from tagsvm.data.collection.rows import read_table
from tagsvm.data.collection.table import find_row, read_rows
from tagsvm.data.pictures.listing import name_some
from tagsvm.errors import InputError

SAVE_HINT = "Save it with numpy.savez(path, id=numpy.array(ids, dtype=str), values=values)."
NO_NOTES = {*NOT_LABELLED, "none", "inf", "infinity", "true", "false"}  # words in a column of numbers
_THOUSANDS = re.compile(r"\s*[+-]?[1-9]\d{0,2}(\.\d{3})+\s*")


def read_stored_feature(path: Path, ids: Sequence[str], columns: Sequence[str] = ()) -> np.ndarray:
    """The rows of these ids: (ids, dimensions) float32. `columns` picks among named columns."""
    match path.suffix.lower():
        case ".npz":
            stored_ids, values = _read_npz(path)
        case ".npy":
            stored_ids, values = _read_npy(path)
        case _:
            stored_ids, values = _read_csv(path, set(ids))
    if stored_ids != list(ids):
        values = values[_join(path, stored_ids, ids)]
    if columns and (names := feature_columns(path)) and names != tuple(columns):
        values = values[:, _match_columns(path, names, columns)]
    with np.errstate(over="ignore"):
        values = np.ascontiguousarray(values, np.float32)
    if bad := [ids[row] for row in np.flatnonzero(~np.isfinite(values).all(axis=1)).tolist()]:
        raise InputError(
            f"{path}: NaN or infinite values for {name_some(bad)}. "
            "Compute those features again, or remove the images from images.csv."
        )
    return values


def feature_columns(path: Path) -> tuple[str, ...]:
    """The names of a file's columns, in folded case; none if it does not name them."""
    match path.suffix.lower():
        case ".npz":
            with _open_npz(path) as arrays:
                return tuple(name.casefold() for name in _texts(arrays.get("columns", np.array([]))))
        case ".npy":
            return ()
        case _:
            return _find_csv_layout(path).names


def _match_columns(path: Path, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    positions = {name: position for position, name in enumerate(names)}
    if lacking := [name for name in wanted if name not in positions]:
        raise InputError(
            f"{path} has no column {name_some(lacking)}, which the detector was trained on. "
            f"Its columns are {name_some(names)}. Give the same columns the same names."
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{path} has several columns named {name_some(repeated)}. Give each its own name.")
    return [positions[name] for name in wanted]


def _join(path: Path, stored_ids: list[str], ids: Sequence[str]) -> np.ndarray:
    rows = {image_id: row for row, image_id in enumerate(stored_ids)}
    if len(rows) < len(stored_ids):
        repeated = [image_id for image_id, count in Counter(stored_ids).items() if count > 1]
        raise InputError(f"{path}: more than one row for {name_some(repeated)}. Keep one row for each id.")
    if missing := [image_id for image_id in ids if image_id not in rows]:
        example = f" (the file's ids look like '{stored_ids[0]}')" if stored_ids else ""
        raise InputError(
            f"{path}: no features for {name_some(missing)}{example}. "
            "Add their rows, or remove the images from images.csv."
        )
    return np.fromiter(map(rows.__getitem__, ids), np.intp, len(ids))


@contextmanager
def _open_npz(path: Path) -> Iterator[np.lib.npyio.NpzFile]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            yield arrays
    except KeyError as error:
        raise InputError(f"{path} needs the arrays 'id' and 'values'. {SAVE_HINT}") from error
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}. {SAVE_HINT}") from error


def _read_npz(path: Path) -> tuple[list[str], np.ndarray]:
    with _open_npz(path) as arrays:
        ids = arrays["id"]
        values = arrays["values"]
    if ids.ndim != 1 or ids.dtype.kind not in "USiu":
        raise InputError(f"{path}: 'id' must be a list of texts or whole numbers. {SAVE_HINT}")
    _check_shape(path, values, len(ids), "ids")
    if len(feature_columns(path)) not in (0, values.shape[1]):
        raise InputError(f"{path}: 'columns' must hold a name for each of the {values.shape[1]:,} columns.")
    return _texts(ids), values


def _read_npy(path: Path) -> tuple[list[str], np.ndarray]:
    if not (table := images_table(path.parent.parent)):
        raise InputError(f"{path} holds no ids, and there is no images.csv to take them from. {SAVE_HINT}")
    try:
        with path.open("rb") as file:
            values = np.lib.format.read_array(file, allow_pickle=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}. {SAVE_HINT}") from error
    ids = [row.id for row in read_table(table)]
    _check_shape(path, values, len(ids), "rows of images.csv")
    return ids, values


def _check_shape(path: Path, values: np.ndarray, count: int, rows: str) -> None:
    if values.ndim != 2 or len(values) != count or not values.shape[1] or values.dtype.kind not in "fiub":
        raise InputError(
            f"{path} must hold a row of numbers for each of the {count:,} {rows}, "
            f"but has shape {values.shape} and type {values.dtype}. {SAVE_HINT}"
        )


def _texts(array: np.ndarray) -> list[str]:
    texts = np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array
    return [unicodedata.normalize("NFC", str(text).strip()) for text in texts.ravel().tolist()]


class _CsvLayout(NamedTuple):
    skip: int  # lines
    separator: str
    id_column: int
    dropped: list[int]  # the columns of the id, of notes, and of row numbers, which have no name
    names: tuple[str, ...]


def _read_csv(path: Path, wanted: set[str]) -> tuple[list[str], np.ndarray]:
    """Only the wanted rows are parsed, so titles, headers and totals need no rule of their own."""
    skip, separator, id_column, dropped, names = _find_csv_layout(path)
    ids: list[str] = []
    rows: list[np.ndarray] = []
    marks: set[str] = set()
    has_decimal_point = False
    unclear = ""  # the first number whose point may part the thousands
    for line, cells in read_rows(path, separator, skip):
        if len(cells) <= id_column or (image_id := cells[id_column].strip()) not in wanted:
            continue
        for column in reversed(dropped):
            del cells[column : column + 1]
        if separator == ";":  # the separator of the countries that write 0,5
            marks |= {".", ","}.intersection("".join(cells))
            cells = [cell.replace(",", ".") for cell in cells] if marks == {","} else cells
            if marks == {"."} and not has_decimal_point and (pointed := [one for one in cells if "." in one]):
                has_decimal_point = not all(map(_THOUSANDS.fullmatch, pointed))
                unclear = unclear or f"line {line}: the point in '{pointed[0].strip()}'"
        if len(marks) > 1:
            raise InputError(
                f"{path}, line {line}: the numbers hold both points and commas. "
                "Use one decimal mark and no thousands separator."
            )
        row = _parse_numbers(cells, f"{path}, line {line}")
        if rows and len(row) != len(rows[0]):
            raise InputError(
                f"{path}, line {line}: '{image_id}' has {len(row)} numbers and '{ids[0]}' has "
                f"{len(rows[0])}. Give every row a number in each column."
            )
        if names and len(row) != len(names):
            raise InputError(
                f"{path}, line {line}: '{image_id}' has {len(row)} numbers, and the header names "
                f"{len(names)} columns. Give every row a number in each column."
            )
        ids.append(image_id)
        rows.append(row)
    if unclear and not has_decimal_point:
        raise InputError(
            f"{path}, {unclear} may mark thousands or decimals. "
            "Save the file without thousands separators, or with commas between the cells."
        )
    return ids, np.array(rows, np.float32, ndmin=2)[: len(ids)]


def _find_csv_layout(path: Path) -> _CsvLayout:
    if found := find_row(path, lambda names: len(names) > 1 and "id" in names):
        line, separator, header = found
        column = header.index("id")
        dropped = [j for j in range(column) if header[j] in ("", "unnamed: 0")] + [column]
        others = set(range(len(header))).difference(dropped)
        dropped = sorted([*dropped, *_note_columns(read_rows(path, separator, line), others)])
        names = _names([name for j, name in enumerate(header) if j not in dropped])
        return _CsvLayout(line, separator, column, dropped, names)
    if found := find_row(path, lambda cells: len(cells) > 1 and _is_data_row(cells)):
        line, separator, first = found
        above = [cells for _, cells in takewhile(lambda row: row[0] < line, read_rows(path, separator, 0))]
        header = above[-1] if above and not any(map(_is_number, above[-1])) else []
        header = first if _counts_columns(first) else header
        # R's write.table leaves out the header's first cell.
        names = _names(header if 1 < len(header) == len(first) - 1 else header[1:])
        return _CsvLayout(0, separator, 0, [0], names if len(names) == len(_names(first[1:])) else ())
    raise InputError(f"{path} holds no rows of an id and then numbers. Write rows like 'photo1,0.25,0.75'.")


def _note_columns(rows: Iterator[tuple[int, list[str]]], columns: set[int]) -> set[int]:
    """The columns that hold words, and nothing that is or stands for a number."""
    candidates = set(columns)
    filled: set[int] = set()
    for _, cells in rows:
        texts = {j: text for j in candidates if j < len(cells) and (text := cells[j].strip().casefold())}
        filled.update(texts)
        candidates -= {j for j, text in texts.items() if not text[0].isalpha() or text in NO_NOTES}
        if not candidates:
            break
    return candidates & filled


def _counts_columns(cells: list[str]) -> bool:
    """Whether this is the header of a pandas table whose index and columns have no names: ',0,1,2'."""
    return not cells[0] and all(map(str.isdigit, cells[1:]))


def _names(header: list[str]) -> tuple[str, ...]:
    """None unless every column has one. Empty cells at the end are no columns."""
    names = [name.strip().casefold() for name in header]
    while names and not names[-1]:
        names.pop()
    return tuple(names) if all(names) else ()


def _is_data_row(cells: list[str]) -> bool:
    """Whether a number follows the first cell, which would hold the true separator under a wrong one."""
    return ";" not in cells[0] and "\t" not in cells[0] and _is_number(cells[1])


def _is_number(cell: str) -> bool:
    return cell.strip().lstrip("+-.")[:1].isdigit()


def _parse_numbers(cells: list[str], place: str) -> np.ndarray:
    while cells and not cells[-1].strip():
        cells.pop()
    try:
        with np.errstate(over="ignore"):
            return np.array(cells or [""], np.float32)
    except ValueError as error:
        raise InputError(
            f"{place}: {error}. Beside the id, every cell must be a plain number, such as 1234.5. "
            "Mend the cell, or delete its column."
        ) from error
