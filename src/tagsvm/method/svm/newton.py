"""One step of Mehrotra's interior-point method on the linear SVM's (d+1)² normal equations.

Row i of `z` is y·(x, 1), the unknowns are v = (w, b), and a sample's `margin` is z·v less its target.
The four rows of `state` stay positive: α; its room, cost - α; and how far the sample is over and under the
margin. At the optimum α·over = room·under = 0, over - under = margin, and (w, 0) = Σ αz.
"""

import numpy as np

from tagsvm.method.svm.compiling import compiled_sums, inlined_sums

ALPHA, ROOM, OVER, UNDER = range(4)
# A float32 Hessian steers well enough until a pivot has lost this share of its diagonal entry.
SINGLE_PIVOT = 1e-4
TO_BOUNDARY = 0.995
_CHUNK = 512  # scaled rows that stay in cache for the product


@compiled_sums
def _scale_rows(z: np.ndarray, state: np.ndarray, first: int, out: np.ndarray) -> None:
    for i in range(len(out)):
        at = first + i
        root = (state[OVER, at] / state[ALPHA, at] + state[UNDER, at] / state[ROOM, at]) ** -0.5
        for k in range(z.shape[1]):
            out[i, k] = root * z[at, k]


def hessian_factor(z: np.ndarray, state: np.ndarray, single: bool) -> np.ndarray | None:
    """The lower Cholesky factor of the normal equations, or None if the precision does not reach."""
    size = z.shape[1]
    hessian, chunk = np.zeros((size, size)), max(_CHUNK, 4 * size)
    scaled: np.ndarray = np.empty((min(chunk, len(z)), size), np.float32 if single else np.float64)
    for first in range(0, len(z), chunk):
        part = scaled[: len(z) - first]
        _scale_rows(z, state, first, part)
        hessian += part.T @ part
    diagonal = hessian.ravel()[:: size + 1]
    diagonal[:-1] += 1
    for jitter in (0,) if single else (1e-15, 1e-13, 1e-11):
        diagonal *= 1 + jitter
        try:
            factor = np.linalg.cholesky(hessian)
        except np.linalg.LinAlgError:
            continue
        if (factor.diagonal() ** 2 / diagonal).min() > (SINGLE_PIVOT if single else 0):
            return factor
    return None


@inlined_sums
def _solve_in_place(factor: np.ndarray, v: np.ndarray) -> None:
    for i in range(len(v)):
        total = v[i]
        for k in range(i):
            total -= factor[i, k] * v[k]
        v[i] = total / factor[i, i]
    for i in range(len(v) - 1, -1, -1):
        v[i] = known = v[i] / factor[i, i]
        for k in range(i):
            v[k] -= factor[i, k] * known


@compiled_sums
def take_step(
    z: np.ndarray,
    factor: np.ndarray,
    fixed: np.ndarray,
    v: np.ndarray,
    margin: np.ndarray,
    state: np.ndarray,
    dv: np.ndarray,
    work: np.ndarray,
    split: bool,
) -> None:
    """Move `v`, `margin` and `state`. `fixed` is Σ αz over samples that were set aside.

    `work` (6, n) must be zero, and returns the change of the margins under a full step in its first row.
    With `split`, the primal and the dual variables each go as far as they can: quicker, but less sure.
    """
    n, size = z.shape
    dm, da, do, du, aim_over, aim_under = work[0], work[1], work[2], work[3], work[4], work[5]
    alpha, room, over, under = state[ALPHA], state[ROOM], state[OVER], state[UNDER]
    primal = dual = 1.0
    for corrector in range(2):
        for i in range(n):
            do[i] = 1 / (over[i] / alpha[i] + under[i] / room[i])
            da[i] = do[i] * (aim_over[i] / alpha[i] - aim_under[i] / room[i] - margin[i])
        for k in range(size):
            dv[k] = fixed[k] - (v[k] if k < size - 1 else 0.0)
        for i in range(n):
            share = alpha[i] + da[i]
            for k in range(size):
                dv[k] += share * z[i, k]
        _solve_in_place(factor, dv)
        for i in range(n):
            total = 0.0
            for k in range(size):
                total += z[i, k] * dv[k]
            dm[i] = total

        primal = dual = TO_BOUNDARY
        for i in range(n):
            da[i] -= do[i] * dm[i]
            do[i] = (aim_over[i] - over[i] * da[i]) / alpha[i] - over[i]
            du[i] = (aim_under[i] + under[i] * da[i]) / room[i] - under[i]
            dual = max(dual, max(-da[i] / alpha[i], da[i] / room[i]))
            primal = max(primal, max(-do[i] / over[i], -du[i] / under[i]))
        if not split:
            primal = dual = max(primal, dual)
        primal, dual = TO_BOUNDARY / primal, TO_BOUNDARY / dual
        if corrector:
            break

        before = after = 0.0
        for i in range(n):
            before += alpha[i] * over[i] + room[i] * under[i]
            after += (alpha[i] + dual * da[i]) * (over[i] + primal * do[i])
            after += (room[i] - dual * da[i]) * (under[i] + primal * du[i])
        aim = after * (after / before) * (after / before) / (2 * n)
        for i in range(n):
            aim_over[i], aim_under[i] = aim - da[i] * do[i], aim + da[i] * du[i]

    for k in range(size):
        v[k] += primal * dv[k]
    for i in range(n):
        alpha[i] += dual * da[i]
        room[i] -= dual * da[i]
        over[i] += primal * do[i]
        under[i] += primal * du[i]
        margin[i] += primal * dm[i]
