"""Attention in float32. Each lane holds one query, so no sum depends on the processor's vector width."""

import math
from typing import Any

import numpy as np

from tagsvm.method.svm.compiling import compiled, inlined
from tagsvm.method.svm.lanes import LANES, aligned, exp2, fma, item, keep_rolled, larger, load, spread, store

HEAD = 64  # the width of one head
TILE = 6  # sums that stay in registers
_SCALE = 1 / (math.sqrt(HEAD) * math.log(2))  # with the change to base 2
_LEAST_EXPONENT = -60  # lower weights would give subnormal products, which are slow


def attend(queries: np.ndarray, keys: np.ndarray, values: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each head's weighted mean of the values: (queries, width). A key counts `sizes` times."""
    out = aligned(queries.shape)
    # Whole tiles are computed, so the buffers have rows to spare.
    buffers = aligned((4, max(len(keys), HEAD) + TILE, HEAD))
    buffers.fill(0)
    _attend(queries, keys, values, sizes, buffers, out)
    return out


@inlined
def _tile(
    scalars: np.ndarray, start: int, across: int, along: int, vectors: np.ndarray, at: int, depth: int
) -> Any:
    """For each i below `TILE`, the sum over k of `scalars[start + i across + k along] vectors[k, at:]`."""
    sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = spread(0)
    for k in range(depth):
        keep_rolled()
        vector = load(vectors, at + k * HEAD)
        first = start + k * along
        sum0 = fma(vector, item(scalars, first), sum0)
        sum1 = fma(vector, item(scalars, first + across), sum1)
        sum2 = fma(vector, item(scalars, first + 2 * across), sum2)
        sum3 = fma(vector, item(scalars, first + 3 * across), sum3)
        sum4 = fma(vector, item(scalars, first + 4 * across), sum4)
        sum5 = fma(vector, item(scalars, first + 5 * across), sum5)
    return sum0, sum1, sum2, sum3, sum4, sum5


@inlined
def _softmax(keys: np.ndarray, queries: np.ndarray, at: int, sizes: np.ndarray, weights: np.ndarray) -> None:
    """Fill `LANES` columns of `weights` from `at` on: a row for each key, and then one over their sum."""
    peak = spread(-np.inf)
    for first in range(0, len(sizes), TILE):
        logits = _tile(keys, first * HEAD, HEAD, 1, queries, at, HEAD)
        for key in range(first, min(first + TILE, len(sizes))):
            store(weights, key * HEAD + at, logits[key - first])
            peak = larger(peak, logits[key - first])
    total = spread(0)
    for key in range(len(sizes)):
        weight = exp2(larger(load(weights, key * HEAD + at) - peak, _LEAST_EXPONENT)) * sizes[key]
        store(weights, key * HEAD + at, weight)
        total = total + weight
    store(weights, len(sizes) * HEAD + at, 1 / total)


@compiled
def _attend(
    queries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    sizes: np.ndarray,
    buffers: np.ndarray,
    out: np.ndarray,
) -> None:
    n_keys, width = keys.shape
    head_keys = buffers[0]
    head_values = buffers[1]
    block = buffers[2]  # up to `HEAD` queries, one a column
    weights = buffers[3]
    for head in range(0, width, HEAD):
        for key in range(n_keys):
            for at in range(0, HEAD, LANES):
                store(head_keys, key * HEAD + at, load(keys, key * width + head + at) * _SCALE)
                store(head_values, key * HEAD + at, load(values, key * width + head + at))
        for start in range(0, len(queries), HEAD):
            count = min(HEAD, len(queries) - start)
            for query in range(count):
                for at in range(HEAD):
                    block[at, query] = item(queries, (start + query) * width + head + at)
            for at in range(0, count, LANES):
                _softmax(head_keys, block, at, sizes, weights)
            for at in range(0, HEAD, LANES):
                for first in range(0, count, TILE):
                    sums = _tile(weights, first, 1, HEAD, head_values, at, n_keys)
                    for query in range(first, min(first + TILE, count)):
                        mean = sums[query - first] * item(weights, n_keys * HEAD + query)
                        store(out, (start + query) * width + head + at, mean)
