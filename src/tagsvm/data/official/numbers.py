"""Rows of numbers in text. There are 320 million, so plain decimals are read by compiled code."""

import numpy as np

from tagsvm.method.svm.compiling import compiled
from tagsvm.method.svm.threads import run_all

_MOST_DIGITS = 15  # up to here, one division gives the correctly rounded double
_POWERS_OF_TEN = 10.0 ** np.arange(_MOST_DIGITS + 1)
_SPACE, _MINUS, _POINT, _ZERO, _NINE = b" -.09"


def parse_rows(
    text: bytes, ends: np.ndarray, width: int, threads: int = 1
) -> tuple[np.ndarray, dict[int, str]]:
    """A (rows, width) float32 array, and by row what it holds instead of `width` finite numbers.

    Row i stops before position `ends[i]` of the text, and its last character must be white space.
    """
    characters = np.frombuffer(text, np.uint8)
    bounds = np.append(0, ends).astype(np.int64)
    values = np.empty((len(ends), width), np.float32)
    is_plain = np.empty(len(ends), bool)
    cuts = np.linspace(0, len(ends), threads + 1, dtype=int)

    def parse_share(share: int) -> None:
        _parse_plain(characters, bounds, cuts[share], cuts[share + 1], values, is_plain)

    run_all(parse_share, range(threads), threads)
    faults = {
        row: _parse_any(text[bounds[row] : bounds[row + 1]], values[row])
        for row in np.flatnonzero(~is_plain).tolist()
    }
    return values, {row: fault for row, fault in faults.items() if fault}


def _parse_any(row: bytes, values: np.ndarray) -> str:
    words = row.split()
    if len(words) != len(values):
        return f"{len(words)} numbers, not {len(values)}"
    try:
        with np.errstate(over="ignore"):
            values[:] = list(map(float, words))
    except ValueError:
        values[:] = np.nan
    return "" if np.isfinite(values).all() else "something that is not a finite number"


@compiled
def _parse_plain(
    text: np.ndarray, bounds: np.ndarray, first: int, stop: int, values: np.ndarray, is_plain: np.ndarray
) -> None:
    """A row is plain if it holds just the right count of numbers like -12.345."""
    one = np.uint64(1)  # unsigned positions spare every index the test for a negative one
    for row in range(first, stop):
        at = np.uint64(bounds[row])
        end = np.uint64(bounds[row + 1])
        column = 0
        while at < end:
            if text[at] <= _SPACE:
                at += one
                continue
            is_negative = text[at] == _MINUS
            at += np.uint64(is_negative)
            start = at
            digits = np.int64(0)
            while _ZERO <= text[at] <= _NINE:
                digits = 10 * digits + np.int64(text[at]) - _ZERO
                at += one
            whole_places = at - start
            at += np.uint64(text[at] == _POINT)
            start = at
            while _ZERO <= text[at] <= _NINE:
                digits = 10 * digits + np.int64(text[at]) - _ZERO
                at += one
            places = whole_places + at - start
            if text[at] > _SPACE or places == 0 or places > _MOST_DIGITS or column == values.shape[1]:
                break
            values[row, column] = (1 - 2 * is_negative) * (digits / _POWERS_OF_TEN[at - start])
            column += 1
            at += one
        is_plain[row] = at == end and column == values.shape[1]
