"""Equation 1 with the linear kernel: Mehrotra's interior-point method on the (d+1)² normal equations."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve

TOLERANCE = 1e-8
MAX_STEPS = 100


class LinearSolution(NamedTuple):
    """`weights` is None if the optimum is w = 0."""

    weights: np.ndarray | None
    bias: float
    converged: bool


def solve_linear(x: np.ndarray, sign: np.ndarray, cost: np.ndarray) -> LinearSolution:
    """Solve for float64 features (n, d), labels `sign` (n,) of ±1 and costs (n,), some positive in each class."""
    x, sign, cost = x[cost > 0], sign[cost > 0], cost[cost > 0]
    centre, heavy = x.mean(axis=0), 1.0 if sign @ cost > 0 else -1.0
    z = np.column_stack([x - centre, np.ones(len(x))]) * sign[:, None]
    target, light = 1 - heavy * sign, sign != heavy
    ridge = np.append(np.ones(x.shape[1]), 0)
    size = cost @ np.abs(z)
    v, alpha, room, over, under = 0 * ridge, cost / 2, cost / 2, np.ones(len(x)), np.ones(len(x))
    converged = False
    for _ in range(MAX_STEPS):
        margin, residual = z @ v - target, ridge * v - alpha @ z
        primal = ridge @ v**2 / 2 + cost @ np.maximum(-margin, 0)
        gain = cost @ target - primal
        gap = alpha @ np.maximum(margin, 0) + room @ np.maximum(-margin, 0) + abs(residual @ v)
        if converged := bool(gap <= TOLERANCE * min(primal, gain)):
            break
        if gain <= 1e-12 * primal and (np.abs(np.where(light, cost, alpha) @ z) <= 1e-9 * size).all():
            return LinearSolution(None, heavy, True)
        weight = 1 / (over / alpha + under / room)
        scaled = z * np.sqrt(weight)[:, None]
        hessian = scaled.T @ scaled
        factor = np.linalg.cholesky(hessian + np.diag(ridge + 1e-13 * hessian.diagonal()))
        mean, first, second = (alpha @ over + room @ under) / (2 * len(x)), 0 * cost, 0 * cost
        for _ in range(2):
            pull = first / alpha - second / room - margin
            dv = cho_solve((factor, True), (weight * pull) @ z - residual)
            da = weight * (pull - z @ dv)
            do, du = (first - over * da) / alpha - over, (second + under * da) / room - under
            step = 1 / max(1, *(1.005 * np.max(r) for r in (-da / alpha, da / room, -do / over, -du / under)))
            after = (alpha + step * da) @ (over + step * do) + (room - step * da) @ (under + step * du)
            aim = mean * (after / (2 * len(x)) / mean) ** 3
            first, second = aim - da * do, aim + da * du
        v, alpha, room = v + step * dv, alpha + step * da, room - step * da
        over, under = over + step * do, under + step * du
    return LinearSolution(v[:-1], heavy + v[-1] - centre @ v[:-1], converged)
