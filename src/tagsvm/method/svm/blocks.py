"""Kernel values in register-sized blocks: the one place that computes them.

One side is prepared `rows`; the other is `tiles`, the same rows turned so that each lane holds an image.
Both are scaled so that the kernel is 2^-distance.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from tagsvm.method.svm.compiling import compiled, inlined
from tagsvm.method.svm.lanes import (
    LANES,
    LINE,
    SQUARE,
    aligned,
    exp2,
    fma,
    item,
    keep_rolled,
    load,
    prefetch,
    round_up,
    spread,
    store,
    transpose_square,
)
from tagsvm.method.svm.memory import MAX_SPARE_BYTES
from tagsvm.method.svm.threads import run_all

GROUP = 4  # rows that are computed together, and χ² terms that share a division
# Scaled χ² values are kept within 1/RANGE and RANGE, so that a product of four fits float32.
RANGE = 1e9
# The quick χ² form subtracts sums as large as a row's own. Past this sum, it would lose too many digits.
HEAVY_ROW = 48.0
_spare_memory: list[np.ndarray] = []


def scaled_rows(x: np.ndarray, gamma: float, chi2: bool) -> np.ndarray:
    """Shifted features (n, d) as float32 rows. A χ² row holds reciprocals, padding, and last its sum."""
    scale = gamma / math.log(2)
    if not chi2:
        return np.clip(x * math.sqrt(scale), -RANGE, RANGE).astype(np.float32)
    values = np.clip(x * scale, 1 / RANGE, RANGE)
    rows = np.full((len(x), round_up(x.shape[1], GROUP) + 1), RANGE, np.float32)
    rows[:, -1] = values.sum(axis=1)
    rows[:, : x.shape[1]] = np.reciprocal(values, out=values)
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


@compiled
def rbf_block(rows: np.ndarray, tile: np.ndarray, out: np.ndarray, start: int, stride: int) -> None:
    """Write row i's values against the tile at offset `start + i * stride`. Rows come in whole groups."""
    width = rows.shape[1]
    for i in range(0, len(rows), GROUP):
        for row in range(i, i + GROUP):
            _prefetch_lanes(out, start + row * stride)
        # Differences lose no digits, and cost no more than products where adders run beside multipliers.
        sum0 = sum1 = sum2 = sum3 = spread(0)
        for k in range(width):
            keep_rolled()  # two rounds at once do not fit AVX2's registers
            prefetch(rows, (i + 2 * GROUP) * width + k * GROUP)
            x, at = load(tile, k * LANES), i * width + k
            step = x - item(rows, at)
            sum0 = fma(step, step, sum0)
            step = x - item(rows, at + width)
            sum1 = fma(step, step, sum1)
            step = x - item(rows, at + 2 * width)
            sum2 = fma(step, step, sum2)
            step = x - item(rows, at + 3 * width)
            sum3 = fma(step, step, sum3)
        at = start + i * stride
        store(out, at, exp2(0 - sum0))
        store(out, at + stride, exp2(0 - sum1))
        store(out, at + 2 * stride, exp2(0 - sum2))
        store(out, at + 3 * stride, exp2(0 - sum3))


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
    if chi2 and careful:
        rows[:, -1] = np.inf  # every row counts as heavy
    stride, height = gram.shape[1], 512

    def fill_band(top: int) -> None:
        bottom = min(top + height, len(rows))
        for left in range(0, bottom, LANES):
            first = max(top, left)
            block(rows[first:bottom], tiles[left // LANES], gram, first * stride + left, stride)
            _mirror(gram, first, bottom, left)

    run_all(fill_band, range(0, len(rows), height)[::-1], threads)
