"""Paired comparisons over concepts."""

from collections.abc import Sequence
from math import nan
from typing import NamedTuple

import numpy as np
import scipy  # which loads scipy.special at its first use; the paper's tables have no test
from numpy.typing import ArrayLike

LEVEL = 0.05
FEWEST_CONCEPTS = 5  # with fewer, a t-test rests on normality alone


class Estimate(NamedTuple):
    """A mean difference, its 95% confidence interval and its two-sided p. NaN where there is none."""

    concepts: int
    mean: float
    low: float = nan
    high: float = nan
    p: float = nan

    @property
    def sign(self) -> int:
        """1 or -1 for a significant difference, else 0."""
        return int(np.sign(self.mean)) if self.p < LEVEL else 0


def paired(differences: ArrayLike) -> Estimate:
    """Student's t on one difference a concept. Those that are NaN are left out."""
    values = np.asarray(differences, float)
    values = values[~np.isnan(values)]
    count = len(values)
    mean = float(values.mean()) if count else nan
    if count < FEWEST_CONCEPTS:
        return Estimate(count, mean)
    # The floor keeps rounding noise between equal results from passing for a difference.
    error = max(values.std(ddof=1) / np.sqrt(count), 1e-12)
    margin = scipy.special.stdtrit(count - 1, 1 - LEVEL / 2) * error
    p = 2 * scipy.special.stdtr(count - 1, -abs(mean) / error)
    return Estimate(count, mean, mean - margin, mean + margin, p)


def holm(estimates: Sequence[Estimate]) -> list[Estimate]:
    """The same estimates, each p corrected for the number of tests among them."""
    p = np.array([estimate.p for estimate in estimates])
    order = np.argsort(p)[: np.isfinite(p).sum()]
    p[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return [estimate._replace(p=float(value)) for estimate, value in zip(estimates, p, strict=True)]
