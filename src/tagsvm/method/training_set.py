"""A concept's training set: the images and labels that all weightings share (section 4.4)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.calibration import Calibration
from tagsvm.method.flags import Flag
from tagsvm.method.registry import Method
from tagsvm.method.selection import SELECTIONS


@dataclass(frozen=True)
class TrainingSet:
    """Pool rows and their labels."""

    rows: np.ndarray
    positive: np.ndarray
    flags: tuple[Flag, ...]


def choose_training_set(
    pool: Calibration, selection: str | Method, n: int, order: np.ndarray, **options: Any
) -> TrainingSet:
    """Up to 2N images by a selection, which takes the `options`."""
    select = SELECTIONS[selection] if isinstance(selection, str) else selection
    chosen = np.asarray(select(pool, min(n, len(order) // 2), order, **options))
    if len(chosen) and (chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= len(order)):
        raise InputError(f"The selection '{select.name}' must return row numbers from 0 to {len(order) - 1}.")
    rows = np.unique(chosen).astype(np.intp)
    positive = pool.positive[rows]
    flags = {Flag.SMALL_POOL: 2 * n > len(order), Flag.ONE_CLASS: positive.all() or not positive.any()}
    return TrainingSet(rows, positive, tuple(flag for flag in flags if flags[flag]))
