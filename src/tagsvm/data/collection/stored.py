"""Features that come with a collection, as .npz or .csv, joined on the id."""

import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagsvm.data.collection.table import find_row, read_rows
from tagsvm.data.pictures.listing import name_some
from tagsvm.errors import InputError

SAVE_HINT = "Save it with numpy.savez(path, id=numpy.array(ids, dtype=str), values=values)."


def read_stored_feature(path: Path, ids: Sequence[str]) -> np.ndarray:
    """The rows of these ids: (ids, dimensions) float32."""
    stored_ids, values = _read_npz(path) if path.suffix.lower() == ".npz" else _read_csv(path, set(ids))
    if stored_ids != list(ids):
        values = values[_join(path, stored_ids, ids)]
    with np.errstate(over="ignore"):
        values = np.ascontiguousarray(values, np.float32)
    if bad := [ids[row] for row in np.flatnonzero(~np.isfinite(values).all(axis=1)).tolist()]:
        raise InputError(
            f"{path}: NaN or infinite values for {name_some(bad)}. "
            "Compute those features again, or remove the images from images.csv."
        )
    return values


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


def _read_npz(path: Path) -> tuple[list[str], np.ndarray]:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            ids, values = arrays["id"], arrays["values"]
    except KeyError as error:
        raise InputError(f"{path} needs the arrays 'id' and 'values'. {SAVE_HINT}") from error
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}. {SAVE_HINT}") from error
    if ids.ndim != 1 or ids.dtype.kind not in "USiu":
        raise InputError(f"{path}: 'id' must be a list of texts or whole numbers. {SAVE_HINT}")
    if values.ndim != 2 or len(values) != len(ids) or not values.shape[1] or values.dtype.kind not in "fiub":
        raise InputError(
            f"{path}: 'values' must hold a row of numbers for each of the {len(ids):,} ids, "
            f"but has shape {values.shape} and type {values.dtype}. {SAVE_HINT}"
        )
    texts = np.char.decode(ids, "utf-8", "replace") if ids.dtype.kind == "S" else ids
    return [unicodedata.normalize("NFC", str(text).strip()) for text in texts.tolist()], values


def _read_csv(path: Path, wanted: set[str]) -> tuple[list[str], np.ndarray]:
    """Only the wanted rows are parsed, so titles, headers and totals need no rule of their own."""
    skip, separator, id_column, unnamed = _find_csv_layout(path)
    ids: list[str] = []
    rows: list[np.ndarray] = []
    marks: set[str] = set()
    for line, cells in read_rows(path, separator, skip):
        if len(cells) <= id_column or (image_id := cells[id_column].strip()) not in wanted:
            continue
        for column in sorted({id_column, *unnamed}, reverse=True):
            del cells[column : column + 1]
        if separator == ";":  # the separator of the countries that write 0,5
            marks |= {".", ","}.intersection("".join(cells))
            cells = [cell.replace(",", ".") for cell in cells] if marks == {","} else cells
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
        ids.append(image_id)
        rows.append(row)
    return ids, np.array(rows, np.float32, ndmin=2)[: len(ids)]


def _find_csv_layout(path: Path) -> tuple[int, str, int, list[int]]:
    """The lines to skip, the separator, the id's column, and columns of row numbers, which have no name."""
    if found := find_row(path, lambda names: len(names) > 1 and "id" in names):
        line, separator, header = found
        column = header.index("id")
        return line, separator, column, [j for j in range(column) if header[j] in ("", "unnamed: 0")]
    if found := find_row(path, lambda cells: len(cells) > 1 and _is_data_row(cells)):
        return 0, found[1], 0, []
    raise InputError(f"{path} holds no rows of an id and then numbers. Write rows like 'photo1,0.25,0.75'.")


def _is_data_row(cells: list[str]) -> bool:
    """Whether a number follows the first cell, which would hold the true separator under a wrong one."""
    return ";" not in cells[0] and "\t" not in cells[0] and cells[1].lstrip("+-.")[:1].isdigit()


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
