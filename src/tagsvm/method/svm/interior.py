"""An interior-point method for the linear SVM that sets settled samples aside.

The best constant model has bias ±1, on the side of the class that costs more. The solver's bias counts from
there, so that a w near 0 keeps its digits: the heavy class's margin target is 0, and the light class's 2.

w = 0 is optimal exactly when some α, at its full cost on the light class, has Σ αz = 0. The solver reports a
constant only with such an α in hand, tested column by column, so the features' scales do not enter. It
reports convergence to any other w only if that beats the constant by far more than the duality gap.
"""

from dataclasses import dataclass

import numpy as np

from tagsvm.method.svm.newton import ALPHA, ROOM, hessian_factor, take_step

TOLERANCE = 1e-9  # of the duality gap, relative to the objective and to its gain over the constant
ACCEPTABLE = 1e-5  # the same, where rounding stops the solver short
CONSTANT = 1e-7  # w = 0 is optimal if it is so for features that differ by float32's rounding
MAX_STEPS = 200
SAFETY = 3.0  # a sample is settled if its margin exceeds so many times the last change of the margins


@dataclass
class _Iterate:
    """The samples still in play, and the solver's place. See `newton` for the names."""

    z: np.ndarray
    cost: np.ndarray
    target: np.ndarray
    fixed: np.ndarray
    v: np.ndarray
    margin: np.ndarray
    state: np.ndarray

    def unsettled(self, change: np.ndarray, safety: float) -> np.ndarray | None:
        """A mask of the samples that may yet reach the margin, if it pays to go on with those alone."""
        if len(self.z) < 4 * len(self.v) + 200:
            return None
        change = np.abs(change)
        keep = np.abs(self.margin) < safety * (change + change.mean())
        keep |= np.where(self.margin > 0, self.state[ALPHA], self.state[ROOM]) > 0.2 * self.cost
        if np.count_nonzero(keep) > 0.7 * len(keep):
            return None
        # The kept samples must still be able to bring Σ αy to 0.
        signed_cost = self.cost * self.z[:, -1]
        needed, kept = -self.fixed[-1] - signed_cost[~keep & (self.margin < 0)].sum(), signed_cost[keep]
        return keep if kept[kept < 0].sum() < needed < kept[kept > 0].sum() else None

    def narrowed(self, keep: np.ndarray) -> "_Iterate":
        """A copy with the other samples' α fixed at a bound."""
        fixed = self.fixed + np.where(~keep & (self.margin < 0), self.cost, 0) @ self.z
        rows = np.flatnonzero(keep)
        z, state = self.z.take(rows, axis=0), self.state.take(rows, axis=1)
        return _Iterate(z, self.cost[rows], self.target[rows], fixed, self.v.copy(), self.margin[rows], state)


class _Descent:
    """One attempt. A quick one uses float32 Hessians, split steps and narrowing; a careful one does not."""

    def __init__(self, constant_loss: float, column_sizes: np.ndarray, quick: bool) -> None:
        self.constant_loss, self.column_sizes, self.quick = constant_loss, column_sizes, quick
        self.steps_left = MAX_STEPS

    def relative_gap(self, at: _Iterate) -> float:
        """How far the objective is from its optimum. It is 0, and `at.v` is set to 0, if w = 0 is proved."""
        w, under = at.v[:-1], np.maximum(-at.margin, 0)
        gap = at.state[ALPHA] @ (at.margin + under) + at.state[ROOM] @ under
        if not gap < 1e-3 * self.constant_loss:
            return np.inf
        scores = at.z @ at.v
        at.margin = scores - at.target
        gain = at.cost @ np.minimum(scores, at.target) + at.fixed @ at.v - w @ w / 2
        if gain <= TOLERANCE * self.constant_loss:
            balance = np.where(at.target > 0, at.cost, at.state[ALPHA]) @ at.z + at.fixed
            # Where α is unique, as for a positive with a negative twin, rounding stops short of CONSTANT.
            if (np.abs(balance) <= (CONSTANT if self.quick else ACCEPTABLE) * self.column_sizes).all():
                at.v[:] = 0
                return 0
        scale = min(gain, max(self.constant_loss - gain, w @ w / 2))
        if not gap < ACCEPTABLE * scale:
            return np.inf
        residual = np.append(w, 0) - at.state[ALPHA] @ at.z - at.fixed
        return (gap + np.abs(residual) @ np.abs(at.v)) / scale

    def descend(self, at: _Iterate, single: bool) -> tuple[np.ndarray, bool]:
        """The best v, and whether it is the optimum."""
        best_v, best_gap, safety, stalls = at.v, np.inf, SAFETY, 0
        while self.steps_left and stalls < 3:
            self.steps_left -= 1
            factor = hessian_factor(at.z, at.state, single)
            if factor is None and single:
                single = False
                continue
            if factor is None:
                break
            work = np.zeros((6, len(at.z)))
            take_step(at.z, factor, at.fixed, at.v, at.margin, at.state, at.v.copy(), work, self.quick)
            if (gap := self.relative_gap(at)) < best_gap:
                best_v, best_gap, stalls = at.v.copy(), gap, 0
            elif best_gap < np.inf:
                stalls += 1
            if gap <= TOLERANCE:
                break
            if self.quick and (keep := at.unsettled(work[0], safety)) is not None:
                v, converged = self.descend(at.narrowed(keep), single)
                if converged and ((at.z @ v - at.target) * at.margin >= 0)[~keep].all():
                    return v, True
                # Some sample was not settled after all: go on from here, more warily.
                safety *= 3
        return best_v, bool(best_gap <= (100 * TOLERANCE if self.quick else ACCEPTABLE))


def solve_interior(z: np.ndarray, cost: np.ndarray, column_sizes: np.ndarray) -> tuple[np.ndarray, bool]:
    """v = (w, b) for rows z = y·(x, 1) and positive costs, and whether it is the optimum.

    `column_sizes` is the size of the terms of Σ αz, against which that sum counts as 0.
    """
    heavy = 1.0 if cost @ z[:, -1] > 0 else -1.0
    target, zeros = 1 - heavy * z[:, -1], np.zeros(z.shape[1])
    for quick in True, False:
        state = np.array([cost / 2, cost / 2, np.ones(len(z)), np.ones(len(z))])
        start = _Iterate(z, cost, target, zeros, zeros.copy(), -target, state)
        v, converged = _Descent(cost @ target, column_sizes, quick).descend(start, single=quick)
        if converged:
            break
    v[-1] += heavy
    return v, converged
