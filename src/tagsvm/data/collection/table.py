"""CSV files as spreadsheets save them."""

import csv
import unicodedata
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from tagsvm.errors import InputError

SEPARATORS = ",;\t"
MAX_TITLE_LINES = 50
CODE_FENCE = "```"  # ends a table that was pasted from Markdown


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, with accents composed so that equal words compare equal."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in file:
                yield unicodedata.normalize("NFC", line).replace("\0", "")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file.") from error


def find_row(path: Path, fits: Callable[[list[str]], bool]) -> tuple[int, str, list[str]] | None:
    """The line number, separator and casefolded cells of the first row near the top that fits."""
    for number, line in enumerate(islice(read_lines(path), MAX_TITLE_LINES), 1):
        for separator in SEPARATORS:
            cells = [cell.strip().strip('"').strip().casefold() for cell in line.split(separator)]
            if fits(cells):
                return number, separator, [cell.strip().casefold() for cell in _split(line, separator)]
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def read_rows(path: Path, separator: str, skip: int) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is not empty, after `skip` lines."""
    lines = islice(read_lines(path), skip, None)
    # Strict, or a quote left open would swallow the rows below it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skip + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and cells != [CODE_FENCE]:
                yield line, cells
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a cell's quotes do not pair up ({error}). "
            "Put the whole cell in quotes, and double any quote within it."
        ) from error
