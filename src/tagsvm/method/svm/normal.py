"""Normal equations of a few hundred unknowns, in float32 or float64.

At this size LAPACK spends more time on calls and copies than on arithmetic. A symmetric matrix is held in its
upper triangle, in the bottom right corner of a square whose side is a whole number of vectors.
"""

import numpy as np

from tagsvm.method.svm.compiling import compiled_sums, inlined_sums
from tagsvm.method.svm.lanes import (
    SHORT_BYTES,
    aligned,
    fma,
    item,
    keep_rolled,
    load_short,
    round_up,
    short_count,
    store,
)

_GROUP = 4  # rows that are computed together
_CHUNK = 32  # samples that stay in the first-level cache


@inlined_sums
def _subtract_products(
    source: np.ndarray,
    target: np.ndarray,
    top: int,
    left: np.ndarray,
    right: np.ndarray,
    first: int,
    last: int,
) -> None:
    """target = source - left[first:last].T @ right[first:last], in the group of rows from `top`."""
    stride, lanes = target.shape[1], short_count(target)
    for column in range(top // lanes * lanes, len(target), lanes):
        at = top * stride + column
        sum0, sum1 = load_short(source, at), load_short(source, at + stride)
        sum2, sum3 = load_short(source, at + 2 * stride), load_short(source, at + 3 * stride)
        for k in range(first, last):
            keep_rolled()
            row = k * stride
            values = load_short(right, row + column)
            sum0 = fma(values, -item(left, row + top), sum0)
            sum1 = fma(values, -item(left, row + top + 1), sum1)
            sum2 = fma(values, -item(left, row + top + 2), sum2)
            sum3 = fma(values, -item(left, row + top + 3), sum3)
        store(target, at, sum0)
        store(target, at + stride, sum1)
        store(target, at + 2 * stride, sum2)
        store(target, at + 3 * stride, sum3)


@compiled_sums
def _add_samples(
    z: np.ndarray, weights: np.ndarray, matrix: np.ndarray, left: np.ndarray, right: np.ndarray
) -> None:
    corner, count = len(matrix) - z.shape[1], 0
    for i in range(len(z)):
        if weights[i] != 0:
            weight, weighted, plain = z.dtype.type(-weights[i]), left[count, corner:], right[count, corner:]
            for k in range(z.shape[1]):
                weighted[k] = weight * z[i, k]
                plain[k] = z[i, k]
            count += 1
        if count == _CHUNK or (count and i == len(z) - 1):
            for top in range(corner // _GROUP * _GROUP, len(matrix), _GROUP):
                _subtract_products(matrix, matrix, top, left, right, 0, count)
            count = 0


@compiled_sums
def _factorise(matrix: np.ndarray, ridge: np.ndarray, factor: np.ndarray) -> bool:
    """Cholesky's upper factor, with the reciprocals on its diagonal."""
    side, stride, lanes = len(matrix), matrix.shape[1], short_count(matrix)
    corner = side - len(ridge)
    first = corner // _GROUP * _GROUP
    for top in range(first, side, _GROUP):
        _subtract_products(matrix, factor, top, factor, factor, first, top)
        columns = range(top // lanes * lanes, side, lanes)
        for i in range(max(top, corner), top + _GROUP):
            pivot = factor[i, i] + ridge[i - corner]
            for above in range(top, i):
                keep_rolled()
                pivot -= factor[above, i] * factor[above, i]
            if not pivot > 0:
                return False
            scale = 1 / np.sqrt(pivot)
            for column in columns:
                values = load_short(factor, i * stride + column)
                for above in range(top, i):
                    keep_rolled()
                    row = above * stride
                    values = fma(load_short(factor, row + column), -item(factor, row + i), values)
                store(factor, i * stride + column, values * scale)
            factor[i, i] = scale
    return True


@compiled_sums
def _substitute(factor: np.ndarray, x: np.ndarray) -> None:
    side = len(factor)
    corner = side - len(x)
    for i in range(len(x)):
        row, rest = factor[corner + i, corner + i : side], x[i:]
        rest[0] = known = rest[0] * row[0]
        for k in range(len(rest) - 1):
            rest[k + 1] -= known * row[k + 1]
    for i in range(len(x) - 1, -1, -1):
        row, rest = factor[corner + i, corner + i : side], x[i:]
        total = rest[0]
        for k in range(len(rest) - 1):
            total -= row[k + 1] * rest[k + 1]
        rest[0] = total * row[0]


class NormalEquations:
    """Σ weight·z zᵀ over the rows of `z` (n, d), at the precision of `z`."""

    def __init__(self, z: np.ndarray) -> None:
        self.z = z
        side = round_up(z.shape[1], SHORT_BYTES // z.itemsize)
        # One more cache line a row keeps the rows out of one cache set.
        storage = aligned((2 * side + 2 * _CHUNK, side + 64 // z.itemsize), z.dtype.type)
        storage[:] = 0
        self._matrix, self._factor = storage[:side], storage[side : 2 * side]
        self._chunks = storage[2 * side : -_CHUNK], storage[-_CHUNK:]

    def clear(self) -> None:
        self._matrix[:] = 0

    def add(self, weights: np.ndarray) -> None:
        """Add the rows with these weights (n,), which may be negative. Zeros cost next to nothing."""
        _add_samples(self.z, weights, self._matrix, *self._chunks)

    def diagonal(self) -> np.ndarray:
        return self._matrix.diagonal()[-self.z.shape[1] :]

    def factorise(self, ridge: np.ndarray) -> bool:
        """Prepare to solve with `ridge` (d,) added to the diagonal. False if the precision does not reach."""
        return _factorise(self._matrix, ridge, self._factor)

    def solve(self, right_side: np.ndarray) -> np.ndarray:
        x = right_side.copy()
        _substitute(self._factor, x)
        return x
