"""Mehrotra's interior-point method for the linear SVM: slower than `smoothing`, but hard to upset.

See `hinge` for the names. The four rows of `state` stay positive: α; its room, cost - α; and how far the
sample is over and under the margin. At the optimum α·over = room·under = 0, over - under = margin, and
(w, 0) = Σ αz.
"""

import numpy as np

from tagsvm.method.svm.hinge import TOLERANCE, Hinge
from tagsvm.method.svm.normal import NormalEquations

ACCEPTABLE = 1e-5  # in place of TOLERANCE, where rounding stops the solver short
MAX_STEPS = 200
TO_BOUNDARY = 0.995


def _step(
    equations: NormalEquations, v: np.ndarray, margin: np.ndarray, state: np.ndarray
) -> tuple[np.ndarray, np.ndarray] | None:
    """The next v and state, after a predictor and a corrector. None if the precision does not reach."""
    z = equations.z
    alpha, room, over, under = state
    weight = 1 / (over / alpha + under / room)
    equations.clear()
    equations.add(weight)
    ridge = np.append(np.ones(len(v) - 1), 0)
    if not any(
        equations.factorise(ridge + jitter * equations.diagonal()) for jitter in (1e-15, 1e-13, 1e-11)
    ):
        return None

    def towards(
        aim_over: np.ndarray | float, aim_under: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """The changes of v and the state that aim at these α·over and room·under, and how far to go."""
        d_alpha = weight * (aim_over / alpha - aim_under / room - margin)
        dv = equations.solve((alpha + d_alpha) @ z - ridge * v)
        d_alpha -= weight * (z @ dv)
        d_over = (aim_over - over * d_alpha) / alpha - over
        d_under = (aim_under + under * d_alpha) / room - under
        change = np.array([d_alpha, -d_alpha, d_over, d_under])
        return dv, change, TO_BOUNDARY / max(TO_BOUNDARY, -(change / state).min())

    _, change, length = towards(0, 0)
    before, after = (np.vdot(at[:2], at[2:]) for at in (state, state + length * change))
    aim = after * (after / before) ** 2 / (2 * len(z))
    dv, change, length = towards(*(aim - change[:2] * change[2:]))
    return v + length * dv, state + length * change


def _relative_gap(problem: Hinge, v: np.ndarray, scores: np.ndarray, state: np.ndarray) -> float | None:
    """How far the objective is from its optimum, or None if w = 0 is proved."""
    alpha, room = state[:2]
    margin = scores - problem.target
    gap = alpha @ np.maximum(margin, 0) + room @ np.maximum(-margin, 0)
    if not gap < 1e-3 * problem.constant_loss:
        return np.inf
    gain = problem.gain(v, scores)
    if problem.is_constant(alpha, gain, ACCEPTABLE):
        return None
    scale = problem.gap_scale(v, gain)
    if not gap < ACCEPTABLE * scale:
        return np.inf
    residual = np.append(v[:-1], 0) - alpha @ problem.z
    return (gap + np.abs(residual) @ np.abs(v)) / scale


def solve_interior(problem: Hinge) -> tuple[np.ndarray, bool]:
    """The best v for costs that are all positive, and whether it is the optimum."""
    z, cost = problem.z, problem.cost
    equations = NormalEquations(z)
    v, scores = np.zeros(z.shape[1]), np.zeros(len(z))
    state = np.array([cost / 2, cost / 2, np.ones(len(z)), np.ones(len(z))])
    best_v, best_gap, stalls = v, np.inf, 0
    for _ in range(MAX_STEPS):
        if (moved := _step(equations, v, scores - problem.target, state)) is None:
            break
        v, state = moved
        scores = z @ v
        if (gap := _relative_gap(problem, v, scores, state)) is None:
            return np.zeros_like(v), True
        if gap <= best_gap:
            best_v, best_gap, stalls = v, gap, 0
        else:
            stalls += 1
        if gap <= TOLERANCE or stalls == 3:
            break
    return best_v, bool(best_gap <= ACCEPTABLE)
