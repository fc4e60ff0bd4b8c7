"""Kernel values in register-sized blocks: the one place that computes them.

One side is prepared `rows`; the other is `tiles`, the same rows turned so that each lane holds an image.
Both are scaled so that the kernel is 2^-distance.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tagsvm.method.svm.compiling import compiled, compiled_sums, inlined
from tagsvm.method.svm.lanes import (
    LANES,
    LINE,
    SQUARE,
    aligned,
    exp2,
    fma,
    item,
    keep_rolled,
    largest,
    load,
    prefetch,
    round_up,
    spread,
    store,
    transpose_square,
    where_greater,
)
from tagsvm.method.svm.memory import MAX_SPARE_BYTES
from tagsvm.method.svm.threads import run_all

GROUP = 4  # rows that are computed together, and χ² terms that share a division
# Scaled χ² values are kept within 1/RANGE and RANGE, so that a product of four fits float32.
RANGE = 1e9
# The quick χ² form subtracts sums as large as a row's own. Past this sum, it would lose too many digits.
HEAVY_ROW = 48.0
# So would the quick RBF form, where |x - y|² is less than this share of |x|² + |y|².
NEAR = 1 / 16
# The rows and columns of an RBF block that stay in the first-level cache together.
BAND = 32
COLUMNS = 78
_spare_memory: list[np.ndarray] = []


def chi2_rows(x: np.ndarray, gamma: float) -> np.ndarray:
    """Shifted features (n, d) as float32 rows of reciprocals, padding, and last the row's sum."""
    values = np.clip(x * (gamma / math.log(2)), 1 / RANGE, RANGE)
    rows = np.full((len(x), round_up(x.shape[1], GROUP) + 1), RANGE, np.float32)
    rows[:, -1] = values.sum(axis=1)
    rows[:, : x.shape[1]] = np.reciprocal(values, out=values)
    return rows


@compiled_sums
def _fill_rbf_rows(x: np.ndarray, scale: float, rows: np.ndarray) -> None:
    for i in range(len(x)):
        squares = pairs = 0.0
        for k in range(x.shape[1]):
            rows[i, k] = min(max(x[i, k] * scale, -RANGE), RANGE)
            squares += np.float64(rows[i, k]) ** 2
        for k in range(0, x.shape[1], 3):
            pairs += np.float64(rows[i, k]) * rows[i, k + 1]
        rows[i, -2] = squares + 2 * pairs
        rows[i, -1] = squares


def rbf_rows(x: np.ndarray, gamma: float) -> np.ndarray:
    """Shifted features (n, d) as float32 rows, then padding, what `rbf_block` subtracts, and Σ x²."""
    rows = np.zeros((len(x), round_up(x.shape[1], 3) + 2), np.float32)
    _fill_rbf_rows(x, math.sqrt(gamma / math.log(2)), rows)
    return rows


def padded(rows: np.ndarray, multiple: int) -> np.ndarray:
    """The rows, then rows of ones up to a multiple."""
    return np.concatenate([rows, np.ones((-len(rows) % multiple, rows.shape[1]), np.float32)])


def as_tiles(rows: np.ndarray) -> np.ndarray:
    """Rows (n, width) as (tiles, width, LANES)."""
    turned = padded(rows, LANES).reshape(-1, LANES, rows.shape[1]).transpose(0, 2, 1)
    tiles = aligned(turned.shape)
    tiles[:] = turned
    return tiles


@inlined
def _prefetch_lanes(array: np.ndarray, at: int) -> None:
    for line in range(0, LANES, LINE):
        prefetch(array, at + line)


@inlined
def _plus_pair(total: np.ndarray, a: np.ndarray, b: np.ndarray, rows: np.ndarray, at: int) -> np.ndarray:
    """Winograd's two terms for one product: (a + y)(b + x) = ax + by + ab + xy."""
    return fma(a + item(rows, at + 1), b + item(rows, at), total)


@inlined
def _add_products(
    rows: np.ndarray, i: int, tile: np.ndarray, first: int, out: np.ndarray, start: int, stride: int
) -> None:
    """Add x·y over `COLUMNS` columns, for a group of rows.

    Two of every three columns go through `_plus_pair`, so that adders and multipliers have equal work.
    """
    width = rows.shape[1]
    sum0, sum1 = load(out, start), load(out, start + stride)
    sum2, sum3 = load(out, start + 2 * stride), load(out, start + 3 * stride)
    for k in range(first, min(first + COLUMNS, width - 2), 3):
        keep_rolled()  # two rounds at once do not fit the registers
        prefetch(rows, (i + BAND) * width + k * GROUP)
        at = i * width + k
        a, b = load(tile, k * LANES), load(tile, (k + 1) * LANES)
        sum0 = _plus_pair(sum0, a, b, rows, at)
        sum1 = _plus_pair(sum1, a, b, rows, at + width)
        sum2 = _plus_pair(sum2, a, b, rows, at + 2 * width)
        sum3 = _plus_pair(sum3, a, b, rows, at + 3 * width)
        c = load(tile, (k + 2) * LANES)
        sum0 = fma(c, item(rows, at + 2), sum0)
        sum1 = fma(c, item(rows, at + 2 + width), sum1)
        sum2 = fma(c, item(rows, at + 2 + 2 * width), sum2)
        sum3 = fma(c, item(rows, at + 2 + 3 * width), sum3)
    store(out, start, sum0)
    store(out, start + stride, sum1)
    store(out, start + 2 * stride, sum2)
    store(out, start + 3 * stride, sum3)


@inlined
def _squared_distance(rows: np.ndarray, i: int, tile: np.ndarray) -> np.ndarray:
    """From differences, which lose no digits."""
    width = rows.shape[1]
    first = second = third = spread(0)
    for k in range(0, width - 2, 3):
        keep_rolled()
        step = load(tile, k * LANES) - item(rows, i * width + k)
        first = fma(step, step, first)
        step = load(tile, (k + 1) * LANES) - item(rows, i * width + k + 1)
        second = fma(step, step, second)
        step = load(tile, (k + 2) * LANES) - item(rows, i * width + k + 2)
        third = fma(step, step, third)
    return first + second + third


@compiled
def rbf_block(rows: np.ndarray, tile: np.ndarray, out: np.ndarray, start: int, stride: int) -> None:
    """Write row i's values against the tile at offset `start + i * stride`. Rows come in whole groups.

    The quick form is |x - y|² = |x|² + |y|² - 2 x·y. Near pairs are computed again from differences.
    """
    last = rows.shape[1] - 2
    for top in range(0, len(rows), BAND):
        bottom = min(top + BAND, len(rows))
        for i in range(top, bottom):
            store(out, start + i * stride, spread(0))
        for first in range(0, last, COLUMNS):
            for i in range(top, bottom, GROUP):
                _add_products(rows, i, tile, first, out, start + i * stride, stride)
        for i in range(top, bottom):
            at = start + i * stride
            # The two rows' sums are added first, so that swapping the rows changes no bit.
            exponent = fma(load(out, at), 2, 0 - (load(tile, last * LANES) + rows[i, last]))
            nearness = fma(load(tile, (last + 1) * LANES) + rows[i, last + 1], NEAR, exponent)
            if largest(nearness) > 0:
                exponent = where_greater(nearness, 0, 0 - _squared_distance(rows, i, tile), exponent)
            store(out, at, exp2(exponent))


@inlined
def _four_terms(rows: np.ndarray, at: int, tile: np.ndarray, k: int) -> np.ndarray:
    """The sum of xy/(x+y) = 1/(1/x + 1/y) over four columns, with one division."""
    a = load(tile, k * LANES) + item(rows, at + k)
    b = load(tile, (k + 1) * LANES) + item(rows, at + k + 1)
    c = load(tile, (k + 2) * LANES) + item(rows, at + k + 2)
    d = load(tile, (k + 3) * LANES) + item(rows, at + k + 3)
    ab, cd = a * b, c * d
    return fma(a + b, cd, (c + d) * ab) / (ab * cd)


@compiled
def chi2_block(rows: np.ndarray, tile: np.ndarray, out: np.ndarray, start: int, stride: int) -> None:
    """As `rbf_block`, from (x-y)²/(x+y) = x + y - 4xy/(x+y)."""
    last = rows.shape[1] - 1
    for i in range(len(rows)):
        at = i * (last + 1)
        _prefetch_lanes(out, start + i * stride)
        total, row_sum = spread(0), item(rows, at + last)
        if row_sum <= HEAVY_ROW:
            for k in range(0, last, GROUP):
                prefetch(rows, at + 2 * GROUP * last + k)
                total = total + _four_terms(rows, at, tile, k)
            total = fma(total, 4, 0 - load(tile, last * LANES)) - row_sum
        else:
            for k in range(last):
                u, v = load(tile, k * LANES), item(rows, at + k)
                total = total - (u - v) * (u - v) / (u * v * (u + v))
        store(out, start + i * stride, total)
    # In a loop of its own, the exponential does not wait for a row's last division.
    for at in range(start, start + len(rows) * stride, stride):
        store(out, at, exp2(load(out, at)))


@compiled
def _mirror(gram: np.ndarray, top: int, bottom: int, left: int) -> None:
    """Copy what these rows hold below the diagonal in one tile's columns to its place above."""
    stride = gram.shape[1]
    for column in range(left, left + LANES, SQUARE):
        for row in range(max(top, column + SQUARE), bottom, SQUARE):
            transpose_square(gram, row * stride + column, column * stride + row, stride)


def _square_shape(size: int) -> tuple[int, int]:
    """In whole tiles. The odd stride keeps rows out of one cache set."""
    side = round_up(size, LANES)
    return side, side + SQUARE


def square_matrix(size: int) -> np.ndarray:
    """Room for a (size, size) matrix."""
    return aligned(_square_shape(size))


@contextmanager
def borrowed_square_matrix(size: int) -> Iterator[np.ndarray]:
    """A `square_matrix` whose memory serves the next caller too: fresh pages cost as much as filling them."""
    shape = _square_shape(size)
    try:
        memory = _spare_memory.pop()
    except IndexError:
        memory = aligned((0,))
    if len(memory) < math.prod(shape):
        del memory
        memory = aligned((math.prod(shape),))
    yield memory[: math.prod(shape)].reshape(shape)
    if memory.nbytes <= MAX_SPARE_BYTES:
        _spare_memory.append(memory)


def fill_gram_matrix(gram: np.ndarray, rows: np.ndarray, chi2: bool, careful: bool, threads: int) -> None:
    """Write the kernel between all prepared rows into the top left of a `square_matrix`."""
    block = chi2_block if chi2 else rbf_block
    tiles, rows = as_tiles(rows), padded(rows, LANES)
    if careful:
        rows[:, -1] = np.inf  # no row takes a quick form
    stride, height = gram.shape[1], 512

    def fill_band(top: int) -> None:
        bottom = min(top + height, len(rows))
        for left in range(0, bottom, LANES):
            first = max(top, left)
            block(rows[first:bottom], tiles[left // LANES], gram, first * stride + left, stride)
            _mirror(gram, first, bottom, left)

    run_all(fill_band, range(0, len(rows), height)[::-1], threads)
