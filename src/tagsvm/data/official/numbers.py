"""Rows of numbers in text."""

import warnings
from collections.abc import Callable

import numpy as np

from tagsvm.errors import InputError

BLOCK_ROWS = 4096


def parse_rows(rows: list[bytes], width: int, place_of: Callable[[int], str]) -> np.ndarray:
    """A (rows, width) float32 array of finite numbers. `place_of(i)` names row i in a message."""
    if (block := _parse(rows, width)) is not None:
        return block
    faulty = next(i for i, row in enumerate(rows) if _parse([row], width) is None)
    count = len(rows[faulty].split())
    fault = "something that is not a finite number" if count == width else f"{count} numbers, not {width}"
    raise InputError(f"{place_of(faulty)} holds {fault}. Replace the file with the official one.")


def _parse(rows: list[bytes], width: int) -> np.ndarray | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # on blank rows, which the shape reveals
            block = np.loadtxt(rows, np.float32, comments=None, ndmin=2, encoding="latin-1")
    except ValueError:
        return None
    return block if block.shape == (len(rows), width) and np.isfinite(block).all() else None
