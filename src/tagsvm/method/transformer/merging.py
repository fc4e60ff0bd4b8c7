"""Merging the most similar tokens, so that later layers have fewer to compute."""

import numpy as np

from tagsvm.method.svm.compiling import compiled
from tagsvm.method.svm.lanes import LANES, aligned, fma, item, load, round_up, spread, store


def merge_tokens(tokens: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The means and sizes of `count` clusters, by Ward's method. `tokens` is overwritten."""
    columns = aligned((tokens.shape[1], round_up(len(tokens), LANES)))
    columns[:, : len(tokens)] = tokens.T
    columns[:, len(tokens) :] = 0
    sizes = np.ones(len(tokens), np.float32)
    costs = _squared_distances(tokens, columns)
    for _ in range(len(tokens) - count):
        _join(*divmod(int(costs.argmin()), len(tokens)), tokens, sizes, costs)
    return tokens[sizes > 0], sizes[sizes > 0]


@compiled
def _squared_distances(tokens: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Infinite on the diagonal."""
    count, width = tokens.shape
    distances = np.full((count, count), np.inf, np.float32)
    row = np.empty(LANES, np.float32)
    for start in range(0, count, LANES):
        for token in range(start + 1, count):
            total = spread(0)
            for at in range(width):
                difference = load(columns, at * columns.shape[1] + start) - item(tokens, token * width + at)
                total = fma(difference, difference, total)
            store(row, 0, total)
            for other in range(start, min(start + LANES, token)):
                distances[token, other] = distances[other, token] = row[other - start]
    return distances


@compiled
def _join(kept: int, gone: int, tokens: np.ndarray, sizes: np.ndarray, costs: np.ndarray) -> None:
    """Merge two clusters, and update the costs by the formula of Lance and Williams."""
    size = sizes[kept] + sizes[gone]
    for at in range(tokens.shape[1]):
        tokens[kept, at] += (tokens[gone, at] - tokens[kept, at]) * (sizes[gone] / size)
    between = costs[kept, gone]
    for other in range(len(sizes)):
        own = sizes[other]
        total = (sizes[kept] + own) * costs[kept, other] + (sizes[gone] + own) * costs[gone, other]
        costs[kept, other] = costs[other, kept] = (total - own * between) / (size + own)
        costs[gone, other] = costs[other, gone] = np.inf
    sizes[kept] = size
    sizes[gone] = 0
