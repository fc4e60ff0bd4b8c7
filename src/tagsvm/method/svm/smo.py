"""Equation 1 with a non-linear kernel: sequential minimal optimisation on a float32 Gram matrix.

The variables are coef = αy, each between `low` and `high`, with sum 0. A sample's `slope` is y - K coef:
the bias that would put it on the margin. At the optimum no sample that can rise has a larger slope than one
that can fall. Steps run in float32, in rounds; between rounds the slopes are brought up to date in float64,
and the samples that seem settled are set aside. Only the float64 slopes of all samples decide when to stop.
"""

from typing import NamedTuple

import numpy as np

from tagsvm.method.svm.blocks import square_matrix
from tagsvm.method.svm.compiling import compiled, inlined
from tagsvm.method.svm.lanes import (
    LANES,
    LINE,
    aligned,
    fma,
    item,
    larger,
    largest,
    load,
    prefetch,
    round_up,
    spread,
    store,
    where_greater,
    widen,
)
from tagsvm.method.svm.memory import MAX_WORKING_SET

TOLERANCE = 1e-5  # of the slopes, relative to the range of the scores; and of the relative duality gap
ROUNDING = 3e-8  # of a float32 kernel value
MAX_ROUNDS = 200
STEPS_PER_SAMPLE = 100  # in one round
FIRST_ROUND = 0.1  # the violation at which it first pays to set samples aside
_STREAMS = 4  # rows of the Gram matrix that are read side by side
_AHEAD = 512  # elements between those in use and those on their way from memory
_BARRED = 1e30
_PADDING = np.array([[0], [_BARRED], [_BARRED], [1]])
_NO_SCORES = np.empty(0)
_LANE_NUMBERS = np.arange(LANES, dtype=np.float32)


class KernelSolution(NamedTuple):
    """`coef` is None if the optimum is a constant."""

    coef: np.ndarray | None
    bias: float
    converged: bool


@inlined
def _stream(gram: np.ndarray, at: int) -> np.ndarray:
    """`load`, for a matrix that is larger than the caches."""
    for line in range(0, LANES, LINE):
        prefetch(gram, at + _AHEAD + line)
    return load(gram, at)


@inlined
def _winner(best: np.ndarray, starts: np.ndarray) -> int:
    """The first sample with the largest value, from each lane's best value and the offset it was seen at."""
    index = starts + load(_LANE_NUMBERS, 0)
    return int(-largest(where_greater(largest(best), best, -_BARRED, 0 - index)))


@compiled
def _take_steps(
    gram: np.ndarray,
    coef: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    work: np.ndarray,
    goal: float,
    limit: int,
    scores: np.ndarray,
) -> int:
    """Improve pairs until no violation exceeds `goal`, choosing the second by its gain (Fan et al. 2005).

    The rows of `work` are the slopes, barriers for the samples that cannot rise and that cannot fall, and
    half of the matrix's diagonal. Unless `scores` is empty, it follows each step in float64.
    """
    stride, size = gram.shape[1], work.shape[1]
    i = j = 0
    step = 0.0
    for taken in range(limit + 1):
        best, starts, start = spread(-_BARRED), spread(0), spread(0)
        for at in range(0, size, LANES):
            rising, falling = load(gram, i * stride + at), _stream(gram, j * stride + at)
            if len(scores):
                store(scores, at, fma(widen(rising) - widen(falling), step, load(scores, at)))
            slope = fma(falling - rising, step, load(work, at))
            store(work, at, slope)
            slope = slope - load(work, size + at)
            starts = where_greater(slope, best, start, starts)
            best, start = larger(slope, best), start + LANES
        i, top = _winner(best, starts), largest(best)
        own = work[3, i]
        flattest = 2e-7 * own + 1e-20

        best, starts, start = spread(0), spread(0), spread(0)
        for at in range(0, size, LANES):
            violation = top - load(work, at) - load(work, 2 * size + at)
            curvature = load(work, 3 * size + at) + own - _stream(gram, i * stride + at)
            gain = violation * violation / larger(curvature, flattest)
            gain = where_greater(violation, goal, gain, 0)
            starts = where_greater(gain, best, start, starts)
            best, start = larger(gain, best), start + LANES
        if not largest(best) > 0 or taken == limit:
            return taken
        j = _winner(best, starts)
        if max(i, j) >= len(coef):  # only after an overflow
            break

        rise, fall = high[i] - coef[i], coef[j] - low[j]
        step = min((top - work[0, j]) / (2 * max(work[3, j] + own - gram[i, j], flattest)), min(rise, fall))
        coef[i] = high[i] if step == rise else coef[i] + step
        coef[j] = low[j] if step == fall else coef[j] - step
        for k in (i, j):
            work[1, k] = 0 if coef[k] < high[k] else _BARRED
            work[2, k] = 0 if coef[k] > low[k] else _BARRED
    return limit


@compiled
def _add_rows(gram: np.ndarray, rows: np.ndarray, factors: np.ndarray, total: np.ndarray) -> None:
    """total += factors @ gram[rows], in float64."""
    for first in range(0, len(rows), _STREAMS):
        for at in range(0, len(total), LANES):
            sums = load(total, at)
            for k in range(first, min(first + _STREAMS, len(rows))):
                place = item(rows, k) * gram.shape[1] + at
                sums = fma(widen(_stream(gram, place)), item(factors, k), sums)
            store(total, at, sums)


@compiled
def _gather(gram: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """out = gram[rows][:, rows], with zeros to the right."""
    for i in range(len(rows)):
        row, next_row = rows[i] * gram.shape[1], rows[min(i + 1, len(rows) - 1)] * gram.shape[1]
        for j in range(len(rows)):
            prefetch(gram, next_row + rows[j])
            out[i, j] = item(gram, row + rows[j])
        for j in range(len(rows), out.shape[1]):
            out[i, j] = 0


def improve_pairs(
    gram: np.ndarray,
    coef: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    slope: np.ndarray,
    goal: float,
    limit: int,
    scores: np.ndarray = _NO_SCORES,
) -> int:
    """Change `coef` until no violation exceeds `goal`, in at most `limit` steps. Returns the steps taken."""
    n = len(coef)
    work = aligned((4, round_up(n, LANES)))
    work[:, n:] = _PADDING
    work[0, :n], work[3, :n] = slope, gram.diagonal()[:n] / 2
    work[1, :n], work[2, :n] = (coef >= high) * _BARRED, (coef <= low) * _BARRED
    return _take_steps(gram, coef, low, high, work, goal, limit, scores)


def solve_kernel(gram: np.ndarray, sign: np.ndarray, cost: np.ndarray) -> KernelSolution:
    """Solve for labels `sign` (n,) of ±1 and costs (n,), some positive in each class."""
    n, everyone = len(sign), np.arange(len(sign))
    low, high = np.minimum(sign * cost, 0), np.maximum(sign * cost, 0)
    coef, padded_scores = np.zeros(n), aligned((len(gram),), np.float64)
    padded_scores[:] = 0
    scores, matters = padded_scores[:n], cost > 0
    margin = 1.0
    for round_number in range(MAX_ROUNDS + 1):
        slope, can_rise, can_fall = margin * sign - scores, coef < high, coef > low
        top, bottom = slope[can_rise].max(), slope[can_fall].min()
        bias, violation = (top + bottom) / 2, top - bottom
        slope -= bias
        score_range, noise = np.ptp(scores[matters]), ROUNDING * np.linalg.norm(coef) + 1e-13
        goal = max(TOLERANCE * min(score_range, 1), noise)
        if violation <= goal:
            if score_range <= noise:
                return KernelSolution(None, bias, True)
            gap = np.maximum((high - coef) * slope, (low - coef) * slope).sum()
            dual = coef @ (margin * sign - scores / 2)
            if margin == 1 and cost[can_rise & can_fall].sum() > 5 * dual:
                # Such high costs would magnify the kernel's rounding into a real loss. Keep clear of it.
                margin += TOLERANCE
                continue
            if gap <= TOLERANCE * dual or violation <= 1e-13:
                return KernelSolution(coef, bias, True)
            goal = violation * TOLERANCE * dual / gap
        if round_number == MAX_ROUNDS:
            break

        unsettled = (can_rise & (slope > -violation)) | (can_fall & (slope < violation))
        if np.count_nonzero(unsettled) <= min(n // 2, MAX_WORKING_SET):
            rows = np.flatnonzero(unsettled)
            matrix, goal = square_matrix(len(rows)), max(goal / 2, violation * 1e-5)
            _gather(gram, rows, matrix)
        else:
            rows, matrix, goal = everyone, gram, max(goal / 2, min(FIRST_ROUND, violation / 10))
        new, limit = coef[rows], STEPS_PER_SAMPLE * max(len(rows), 1000)
        if matrix is gram:  # its rows are added while they are in the cache
            improve_pairs(gram, new, low, high, slope, goal, limit, padded_scores)
        else:
            improve_pairs(matrix, new, low[rows], high[rows], slope[rows], goal, limit)
            moved = new != coef[rows]
            _add_rows(gram, rows[moved], (new - coef[rows])[moved], padded_scores)
        coef[rows] = new
    return KernelSolution(coef, bias, False)
