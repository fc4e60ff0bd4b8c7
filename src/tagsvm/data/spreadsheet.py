"""Writing CSV so that a spreadsheet never takes users' text for a formula."""

import csv
import re
from collections.abc import Iterable
from typing import TextIO

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# Spreadsheets of the countries that write 0,5 start a new cell at a semicolon, and some at a tab.
_NEW_CELL = re.compile(rf"""([;\t\r\n])(?=[ "]*[{re.escape("".join(FORMULA_STARTS))}])""")


def as_text(cell: str) -> str:
    """The cell, with an apostrophe wherever a formula would start. A plain number stays as it is."""
    starts_formula = cell.lstrip().startswith(FORMULA_STARTS) and not _NUMBER.fullmatch(cell)
    return _NEW_CELL.sub(r"\1'", f"'{cell}" if starts_formula else cell)


def write_csv(stream: TextIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table. Strings go through `as_text`, numbers as `str` gives them, and None as an empty cell."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    # The writer leaves a lone carriage return unquoted, and readers would end the row there.
    return as_text(value).replace("\r\n", "\n").replace("\r", "\n") if isinstance(value, str) else value
