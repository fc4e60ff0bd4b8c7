"""A detector's ranking of the test images, against the true labels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages, has_features
from tagsvm.method.evaluation import average_precision
from tagsvm.method.flags import Flag
from tagsvm.study.entries import Entry


def evaluated_rows(images: StoredImages, features: Path) -> np.ndarray:
    """The test images that can be scored."""
    return np.flatnonzero(images.is_test & has_features(features))


def judged(
    images: StoredImages, concept: str, rows: np.ndarray, scores: np.ndarray, flags: Sequence[str]
) -> Entry:
    """The columns that every detector's record has."""
    truth = images.truth(concept)[rows]
    raised = {Flag.NO_POSITIVE: not truth.any(), Flag.UNREADABLE: len(rows) < images.is_test.sum()}
    return {
        "concept": concept,
        "ap": average_precision(truth, scores),
        "prior": truth.mean() if len(rows) else np.nan,
        "flags": " ".join(dict.fromkeys([*flags, *(flag for flag in raised if raised[flag])])),
        "origin": images.origin,
    }
