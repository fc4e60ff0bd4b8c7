"""The linear SVM by Newton's method on a rounded hinge that narrows: an augmented Lagrangian method.

See `hinge` for the names. A sample's `share` is anchor - margin / width, and its α is its cost times that
share, clipped to [0, 1]. Only the `zone` of samples whose share is not clipped enters the normal equations.
While the zone is large, the width shrinks. Once it is small, the anchors follow the shares too, which leads
to the exact optimum. The rules for the pace are empirical, but only the duality gap decides when to stop.
"""

import numpy as np

from tagsvm.method.svm.compiling import compiled_sums
from tagsvm.method.svm.hinge import TOLERANCE, Hinge
from tagsvm.method.svm.normal import NormalEquations

MAX_STEPS = 120
MAX_STALLS = 20
SINGLE_WIDTH = 3e-3  # down to this width, float32 steers well enough
SMALL_PROBLEM = 50_000  # values of z, up to which float32 saves less than compiling for it costs
LEAST_WIDTH = 1e-5  # below it, the anchors alone finish the work
LARGE_ZONE = 3  # samples for each unknown
ROUNDING = 1e-7  # w = 0 is optimal if it is so for features that differ by float32's rounding


@compiled_sums
def _update_alpha(
    z: np.ndarray, cost: np.ndarray, share: np.ndarray, zone: np.ndarray, alpha: np.ndarray, total: np.ndarray
) -> None:
    """Bring α and `total`, which is Σ αz, up to date. Shares are clipped outside the zone only."""
    for i in range(len(z)):
        new = cost[i] * (share[i] if zone[i] else min(max(share[i], 0.0), 1.0))
        change = new - alpha[i]
        if change != 0:
            alpha[i] = new
            for k in range(z.shape[1]):
                total[k] += change * z[i, k]


@compiled_sums
def _step_length(
    cost: np.ndarray, share: np.ndarray, change: np.ndarray, slope: float, curvature: float
) -> float:
    """The root of slope + length·curvature + Σ cost·change·clip(share + length·change), to about 1%."""
    low, length, high = 0.0, 1.0, np.inf
    for _ in range(30):
        first, second = slope + length * curvature, curvature
        for i in range(len(share)):
            moved = share[i] + length * change[i]
            clipped = min(max(moved, 0.0), 1.0)
            first += cost[i] * change[i] * clipped
            second += cost[i] * change[i] * change[i] * (clipped == moved)
        low, high = (low, length) if first > 0 else (length, high)
        guess = length - first / second
        if abs(guess - length) < 0.01 * length:
            return guess
        length = guess if low < guess < high else min((low + high) / 2, 4 * length)
    return length


def _count(mask: np.ndarray) -> int:
    return int(np.count_nonzero(mask))


class _Descent:
    """The solver's place, and the moves that it can make."""

    def __init__(self, problem: Hinge, z: np.ndarray) -> None:
        self.problem = problem
        self.cost = problem.cost
        self.ridge = np.append(np.ones(problem.z.shape[1] - 1), 0)
        self.matters = self.cost > 0
        self.width = 1.0
        self.anchor = np.zeros(len(self.cost))
        self._start(z)
        self.v = self._least_squares()
        self.share = (problem.target - z @ self.v.astype(z.dtype)) / self.width
        self.zone = self.zone_of(self.share)

    def _least_squares(self) -> np.ndarray:
        """A first v: the least-squares fit to the labels, with the covariance taken from a sample."""
        z, v = self.equations.z, (self.ridge - 1) * self.problem.constant_bias
        stride = max(1, len(z) // (8 * len(v)))
        self.equations.add(self.cost * stride * (np.arange(len(z)) % stride == 0))
        if self.equations.factorise(self.ridge * self.width):
            v += self.equations.solve((self.cost.astype(z.dtype) @ z).astype(np.float64))
        self.equations.clear()
        return v

    def _start(self, z: np.ndarray) -> None:
        """Work at the precision of these rows from now on."""
        self.equations = NormalEquations(z)
        self.in_equations = np.zeros(len(z), bool)
        self.updates = 0
        self.alpha = np.zeros(len(z))
        self.total = np.zeros(z.shape[1])

    @property
    def is_single(self) -> bool:
        return self.equations.z is not self.problem.z

    def zone_of(self, share: np.ndarray) -> np.ndarray:
        return (share > 0) & (share < 1) & self.matters

    def move(self, dv: np.ndarray, share: np.ndarray, zone: np.ndarray) -> None:
        self.v += dv
        self.share = share
        self.zone = zone

    def widen(self, factor: float, move_anchors: bool) -> None:
        self.narrow(1 / factor, move_anchors)
        self.zone = self.zone_of(self.share)

    def narrow(self, factor: float, move_anchors: bool) -> None:
        """Divide the width by the factor, and leave the zone as it is."""
        offset = factor * (self.share - self.anchor)
        if move_anchors:
            self.anchor = self.share.clip(0, 1)
        self.share = self.anchor + offset
        self.width /= factor

    def _factorise(self) -> bool:
        size = _count(self.zone)
        self.updates += _count(self.zone != self.in_equations)
        if self.updates > 1.5 * size:  # starting afresh is quicker, and sheds the rounding of removed samples
            self.equations.clear()
            self.in_equations = np.zeros_like(self.zone)
            self.updates = 0
        self.equations.add(self.cost * (self.zone.view(np.int8) - self.in_equations.view(np.int8)))
        self.in_equations = self.zone
        ridge = self.ridge * self.width
        if not size:  # nothing else holds the bias
            ridge[-1] = self.cost.mean()
        return self.equations.factorise(ridge)

    def direction(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The changes of v and the shares if the zone stays as it is. None if float64 does not reach."""
        if self.is_single and (self.width < SINGLE_WIDTH or not self._factorise()):
            self._start(self.problem.z)
            self.share = self.anchor - (self.problem.z @ self.v - self.problem.target) / self.width
        if not self.is_single and not self._factorise():
            return None
        z = self.equations.z
        _update_alpha(z, self.cost, self.share, self.zone, self.alpha, self.total)
        step = self.equations.solve(self.total - self.ridge * self.v)
        return self.width * step, (z @ -step.astype(z.dtype)).astype(np.float64, copy=False)

    def best_length(self, dv: np.ndarray, change: np.ndarray) -> float:
        dw = dv[:-1] / self.width
        return _step_length(self.cost, self.share, change, self.v[:-1] @ dw, dv[:-1] @ dw)

    def optimum(self) -> np.ndarray | None:
        """The optimal v, if the shares prove it."""
        problem, v = self.problem, self.v
        alpha = self.cost * self.share.clip(0, 1)
        margin = self.width * (self.anchor - self.share)
        gain = problem.gain(v, margin + problem.target)
        if problem.is_constant(alpha, gain, ROUNDING):
            return np.zeros_like(v)
        if not problem.slack(alpha, margin) < TOLERANCE * problem.gap_scale(v, gain):
            return None
        # The shares carry the rounding of all steps, so the proof takes fresh scores.
        scores = problem.z @ v
        margin = scores - problem.target
        residual = self.ridge * v - alpha @ problem.z
        gap = problem.slack(alpha, margin) + residual[:-1] @ residual[:-1] / 2 + abs(residual[-1] * v[-1])
        if not gap < TOLERANCE * problem.gap_scale(v, problem.gain(v, scores)):
            return None
        # Where a range of biases is optimal, take its middle, as LIBSVM does.
        if not ((alpha > 1e-6 * alpha.max()) & (self.share < 1 - 1e-6)).any():
            slope = -problem.sign * margin
            can_rise = (self.share < 0.5) == (problem.sign > 0)
            v[-1] += (slope[can_rise & self.matters].max() + slope[~can_rise & self.matters].min()) / 2
        return v


def solve_smoothed(problem: Hinge, z_single: np.ndarray) -> np.ndarray | None:
    """The optimal v, or None if the method does not get there. `z_single` is `problem.z` in float32."""
    at = _Descent(problem, z_single if problem.z.size > SMALL_PROBLEM else problem.z)
    unknowns = len(at.v)
    factor = 1.0  # by which the width was last divided
    rescaled = False  # since the last step
    last_large_size = np.inf
    stalls = 0
    for _ in range(MAX_STEPS):
        if stalls > MAX_STALLS or (found := at.direction()) is None:
            break
        dv, change = found
        # After a change of width, a full step with the old zone follows the path of the optima.
        length = 1.0 if rescaled else at.best_length(dv, change)
        share = at.share + length * change
        zone = at.zone_of(share)
        size, old_size = _count(zone), _count(at.zone)
        if rescaled and old_size <= 1.1 * unknowns and size < 0.85 * old_size - 1:
            at.widen(factor, move_anchors=False)  # a zone that has collapsed fills up very slowly
            rescaled = False
            continue
        changed = _count(zone != at.zone)
        at.move(length * dv, share, zone)
        large = size > LARGE_ZONE * unknowns
        if not at.is_single and (large or not changed) and (v := at.optimum()) is not None:
            return v

        rescaled = not changed or (changed <= (0.5 if large else 0.1) * size and length > 0.3)
        if large and at.width < TOLERANCE:  # only Newton steps remain before w = 0 is proved
            rescaled = False
            stalls += not changed
        elif rescaled and large:
            # A zone that does not shrink with the width means that w is near 0, so hurry.
            factor = 2 if size < 0.8 * last_large_size else min(max(factor, 2) ** 2, 100)
            last_large_size = size
            at.narrow(factor, move_anchors=False)
        elif rescaled:
            factor = 1 if at.width < LEAST_WIDTH else 1.5 if changed else 20
            at.narrow(factor, move_anchors=True)
            stalls += factor == 1
        elif length < 0.02 and not large:
            at.widen(3, move_anchors=True)
            last_large_size = np.inf
            stalls += 1
    return None
