"""Equation 1 with the linear kernel.

On a small set, a few thousand pair steps cost less than twenty factorisations, so they are tried first.
Their float32 Gram matrix only proposes steps: the result counts if its float64 duality gap proves it optimal.
All else goes to Newton's method on a rounded hinge and, where that fails, to an interior-point method.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tagsvm.method.svm.blocks import square_matrix
from tagsvm.method.svm.compiling import as_floats, compiled
from tagsvm.method.svm.hinge import Hinge
from tagsvm.method.svm.interior import solve_interior
from tagsvm.method.svm.smo import improve_pairs
from tagsvm.method.svm.smoothing import solve_smoothed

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


@compiled
def _fill_rows(
    x: np.ndarray, centre: np.ndarray, sign: np.ndarray, z: np.ndarray, z_single: np.ndarray
) -> None:
    for i in range(len(x)):
        y = sign[i]
        for k in range(x.shape[1]):
            z[i, k] = z_single[i, k] = y * (x[i, k] - centre[k])
        z[i, -1] = z_single[i, -1] = y


class LinearProblem:
    """Features (n, d) and labels `sign` (n,) of ±1, to be solved for several sets of costs."""

    def __init__(self, x: np.ndarray, sign: np.ndarray) -> None:
        self.x = as_floats(x)
        self.sign = sign

    @cached_property
    def centre(self) -> np.ndarray:
        return self.x.mean(axis=0, dtype=np.float64)

    @cached_property
    def _design(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The rows y·(x, 1) in float64 and float32, and the basis of their x if that is not the features'."""
        x, centre, basis = self.x, self.centre, None
        if x.shape[1] > len(x):
            # w lies in the span of the samples, which has the fewer dimensions.
            basis, triangle = np.linalg.qr((x - centre).T)
            x, centre = as_floats(triangle.T), np.zeros(len(x))
        z = np.empty((len(x), x.shape[1] + 1))
        z_single = np.empty_like(z, np.float32)
        _fill_rows(x, centre, self.sign, z, z_single)
        return z, z_single, basis

    # An attempt that overflows fails its own test of convergence.
    @np.errstate(all="ignore")
    def solve(self, cost: np.ndarray) -> LinearSolution:
        """Solve for costs (n,), some positive in each class."""
        if len(cost) <= SMALL_SET and (found := _try_pair_steps(self.x - self.centre, self.sign, cost)):
            return LinearSolution(found[0], found[1] - self.centre @ found[0], True)
        z, z_single, basis = self._design
        problem = Hinge(z, cost, basis is not None)
        v, converged = solve_smoothed(problem, z_single), True
        if v is None:
            v, converged = solve_interior(Hinge(z[cost > 0], cost[cost > 0], basis is not None))
        bias = v[-1] + problem.constant_bias
        if not v[:-1].any() or not np.isfinite(v).all():
            return LinearSolution(None, bias, converged)
        w = v[:-1] if basis is None else basis @ v[:-1]
        return LinearSolution(w, bias - self.centre @ w, converged)
