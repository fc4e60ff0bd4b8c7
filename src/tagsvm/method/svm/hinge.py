"""Equation 1 with the linear kernel as its solvers see it, and their tests of a solution.

Row i of `z` is y·(x, 1), and the unknowns are v = (w, b). The best constant model has bias ±1, on the side of
the class that costs more. The solvers' bias counts from there, so that a w near 0 keeps its digits. A
sample's `margin` is z·v less its target, which is 0 in the heavy class and 2 in the light one.

w = 0 is optimal exactly when some α, at its full cost on the light class, has Σ αz = 0. A solver reports a
constant only with such an α in hand, tested column by column, so the features' scales do not enter. It
reports any other w only if that beats the constant by far more than the duality gap.
"""

from functools import cached_property

import numpy as np

from tagsvm.method.svm.compiling import compiled_sums

TOLERANCE = 1e-9  # of the duality gap, relative to `Hinge.gap_scale`


@compiled_sums
def _sum_of_sizes(z: np.ndarray, factors: np.ndarray, total: np.ndarray) -> None:
    for i in range(len(z)):
        factor = factors[i]
        for k in range(z.shape[1]):
            total[k] += factor * abs(z[i, k])


class Hinge:
    """Rows `z` (n, d + 1) and costs (n,). `rotated` says that x is not in the features' own basis."""

    def __init__(self, z: np.ndarray, cost: np.ndarray, rotated: bool) -> None:
        self.z = z
        self.cost = cost
        self.rotated = rotated
        self.sign = z[:, -1].copy()
        self.constant_bias = 1.0 if cost @ self.sign > 0 else -1.0
        self.target = 1 - self.constant_bias * self.sign
        self.constant_loss = cost @ self.target

    @cached_property
    def _column_sizes(self) -> np.ndarray:
        """The size of the terms of Σ αz, against which that sum counts as 0."""
        light, sizes = self.target > 0, np.zeros(self.z.shape[1])
        heavy_share = self.cost[light].sum() / self.cost[~light].sum()
        _sum_of_sizes(self.z, self.cost * np.where(light, 1, heavy_share), sizes)
        if self.rotated:  # a rotation spreads its rounding over all columns
            sizes[:-1] += 1e-6 * sizes[:-1].max()
        return sizes

    def gain(self, v: np.ndarray, scores: np.ndarray) -> float:
        """How far the objective lies below the best constant's. `scores` is z @ v."""
        return self.cost @ np.minimum(scores, self.target) - v[:-1] @ v[:-1] / 2

    def slack(self, alpha: np.ndarray, margin: np.ndarray) -> float:
        """The part of the duality gap that comes from an α that does not suit its sample's margin."""
        return alpha @ np.maximum(margin, 0) + (alpha - self.cost) @ np.minimum(margin, 0)

    def gap_scale(self, v: np.ndarray, gain: float) -> float:
        """The objective or its gain, whichever is smaller."""
        return min(gain, max(self.constant_loss - gain, v[:-1] @ v[:-1] / 2))

    def is_constant(self, alpha: np.ndarray, gain: float, rounding: float) -> bool:
        """Whether α proves w = 0 optimal, for features that are off by this relative `rounding`."""
        if gain > TOLERANCE * self.constant_loss:
            return False
        balance = np.where(self.target > 0, self.cost, alpha) @ self.z
        return bool((np.abs(balance) <= rounding * self._column_sizes).all())
