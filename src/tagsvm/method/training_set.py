"""A concept's training set: the images, labels and weights that the three methods share (section 4.4)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tagsvm.method.calibration import Calibration
from tagsvm.method.flags import Flag
from tagsvm.method.selection import SELECTIONS
from tagsvm.method.weights import training_weights


@dataclass(frozen=True)
class TrainingSet:
    """Pool rows (n,), their labels (n,), and their weights (METHODS, n)."""

    rows: np.ndarray
    positive: np.ndarray
    weights: np.ndarray
    flags: tuple[Flag, ...]


def choose_training_set(
    pool: Calibration, selection: str, n: int, order: np.ndarray, **options: Any
) -> TrainingSet:
    """Up to 2N images by one of `SELECTIONS`, which takes the `options`."""
    rows = SELECTIONS[selection](pool, min(n, len(order) // 2), order, **options)
    positive = pool.positive[rows]
    flags = {Flag.SMALL_POOL: 2 * n > len(order), Flag.ONE_CLASS: positive.all() or not positive.any()}
    return TrainingSet(
        rows, positive, training_weights(pool, rows), tuple(flag for flag in flags if flags[flag])
    )
