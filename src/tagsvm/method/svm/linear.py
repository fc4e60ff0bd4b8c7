"""Equation 1 with the linear kernel.

On a small set, a few thousand pair steps cost less than a dozen factorisations, so they are tried first.
Their float32 Gram matrix only proposes steps: the result counts if its float64 duality gap proves it optimal.
All else, and every w near 0, goes to the interior-point method.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagsvm.method.svm.blocks import square_matrix
from tagsvm.method.svm.interior import solve_interior
from tagsvm.method.svm.smo import improve_pairs

SMALL_SET = 500
STEPS_PER_SAMPLE = 40
TOLERANCE = 1e-7  # of the duality gap, relative to the objective and to its gain over the best constant


class LinearSolution(NamedTuple):
    """`weights` is None if the optimum is w = 0."""

    weights: np.ndarray | None
    bias: float
    converged: bool


def _try_pair_steps(x: np.ndarray, sign: np.ndarray, cost: np.ndarray) -> tuple[np.ndarray, float] | None:
    """The optimal w and bias for centred features (n, d), or None. A w near 0 is never accepted."""
    n = len(x)
    low, high = np.minimum(sign * cost, 0), np.maximum(sign * cost, 0)
    constant_loss = 2 * min(high.sum(), -low.sum())
    gram, single = square_matrix(n), x.astype(np.float32)
    gram[:n, :n], gram[:n, n:] = single @ single.T, 0
    coef, slope, steps_left = np.zeros(n), sign, STEPS_PER_SAMPLE * n
    for goal in 1e-4, 1e-8, 1e-11:
        steps_left -= improve_pairs(gram, coef, low, high, slope, goal, steps_left)
        if not steps_left or not np.isfinite(coef).all():
            break
        w = coef @ x
        slope = sign - x @ w
        bias = (slope[coef < high].max() + slope[coef > low].min()) / 2
        slope -= bias
        gap = np.maximum((high - coef) * slope, (low - coef) * slope).sum()
        primal = w @ w / 2 + cost @ np.maximum(sign * slope, 0)
        gain = constant_loss - primal
        if gain > 1e-6 * constant_loss and gap <= TOLERANCE * min(primal, gain):
            return w, bias
    return None


class LinearProblem:
    """Float64 features (n, d) and labels `sign` (n,) of ±1, to be solved for several sets of costs."""

    def __init__(self, x: np.ndarray, sign: np.ndarray) -> None:
        self.sign, self.centre = sign, x.mean(axis=0)
        self.x = x - self.centre

    @cached_property
    def _design(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The rows y·(x, 1), their absolute values, and the basis of their x if that is not the features'."""
        x, basis = self.x, None
        if x.shape[1] > len(x):
            # w lies in the span of the samples, which has the fewer dimensions.
            basis, triangle = np.linalg.qr(x.T)
            x = triangle.T
        z = np.empty((len(x), x.shape[1] + 1))
        np.multiply(x, self.sign[:, None], out=z[:, :-1])
        z[:, -1] = self.sign
        return z, np.abs(z), basis

    # An attempt that overflows fails its own test of convergence.
    @np.errstate(all="ignore")
    def solve(self, cost: np.ndarray) -> LinearSolution:
        """Solve for costs (n,), some positive in each class."""
        if len(cost) <= SMALL_SET and (found := _try_pair_steps(self.x, self.sign, cost)):
            return LinearSolution(found[0], found[1] - self.centre @ found[0], True)
        z, sizes, basis = self._design
        totals = np.where(self.sign > 0, cost[self.sign > 0].sum(), cost[self.sign < 0].sum())
        column_sizes = (cost * (totals.min() / totals)) @ sizes
        if basis is not None:
            # The rotation spreads its rounding over all columns.
            column_sizes[:-1] += 1e-6 * column_sizes[:-1].max()
        if not cost.all():
            z, cost = z[cost > 0], cost[cost > 0]
        v, converged = solve_interior(z, cost, column_sizes)
        if not v[:-1].any() or not np.isfinite(v).all():
            return LinearSolution(None, v[-1], converged)
        w = v[:-1] if basis is None else basis @ v[:-1]
        return LinearSolution(w, v[-1] - self.centre @ w, converged)
