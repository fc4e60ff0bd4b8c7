"""The three ways to choose a training set (sections 3.3 and 4.5).

Each takes the calibrated pool, N and a random order of the pool, and returns sorted pool rows. The order
breaks ties and draws from bins. One order serves every concept, so that they share training images and
scoring them together needs fewer kernel values.
"""

import numpy as np

from tagsvm.method.calibration import Calibration
from tagsvm.method.registry import by_name, selection
from tagsvm.method.seeds import generator


def pool_order(seed: int, size: int) -> np.ndarray:
    """The seed's random order of a pool."""
    return generator(seed, "pool order").permutation(size)


def _lowest(values: np.ndarray, count: int) -> np.ndarray:
    """The positions of the lowest values; among equals, the earliest."""
    edge = np.partition(values, count - 1)[count - 1]
    below = np.flatnonzero(values < edge)
    return np.concatenate([below, np.flatnonzero(values == edge)[: count - len(below)]])


@selection("Top and bottom")
def top_bottom(pool: Calibration, n: int, order: np.ndarray) -> np.ndarray:
    """The N best and the N worst scores."""
    scores = pool.scores[order]
    top = _lowest(-scores, n)
    scores[top] = np.inf
    return np.sort(order[np.concatenate([top, _lowest(scores, n)])])


def _refilled(shares: np.ndarray, available: np.ndarray, total: int) -> np.ndarray:
    """Quotas that sum to `total`: what a bin lacks goes to the others, by their shares."""
    quotas = np.zeros_like(available)
    while (missing := total - quotas.sum()) > 0:
        open_shares = np.where(quotas < available, np.maximum(shares, 1e-300), 0)
        running = np.round(np.cumsum(open_shares / open_shares.sum()) * missing).astype(int)
        quotas = np.minimum(quotas + np.diff(running, prepend=0), available)
    return quotas


def _from_bins(
    values: np.ndarray, edges: np.ndarray, shares: np.ndarray, n: int, order: np.ndarray, refill: bool
) -> np.ndarray:
    bin_of = np.digitize(values[order], edges[1:-1]).astype(np.int16)
    if refill:
        quotas = _refilled(shares, np.bincount(bin_of, minlength=len(shares)), 2 * n)
    else:
        quotas = np.round(2 * n * shares / shares.sum()).astype(int)
    drawn = [np.flatnonzero(bin_of == index)[:quota] for index, quota in enumerate(quotas)]
    return np.sort(order[np.concatenate(drawn)])


@selection("Uniform")
def uniform(
    pool: Calibration, n: int, order: np.ndarray, *, bins: int = 20, refill: bool = False
) -> np.ndarray:
    """Equally many images from each of `bins` equal bins of the score range."""
    return _from_bins(pool.scores, np.histogram_bin_edges(pool.scores, bins), np.ones(bins), n, order, refill)


@selection("Gaussian")
def gaussian(
    pool: Calibration,
    n: int,
    order: np.ndarray,
    *,
    bins: int = 20,
    refill: bool = False,
    over: str = "score",
    mean: float = 0.5,
    sd: float = 0.2,
) -> np.ndarray:
    """From each bin of the score (or of p), a share that follows a normal density at the p of its centre."""
    by_score = over == "score"
    edges = np.histogram_bin_edges(pool.scores, bins) if by_score else np.linspace(0, 1, bins + 1)
    centres = (edges[:-1] + edges[1:]) / 2
    distance = (((pool.probability_at(centres) if by_score else centres) - mean) / sd) ** 2
    shares = np.exp((distance.min() - distance) / 2)
    return _from_bins(pool.scores if by_score else pool.probability, edges, shares, n, order, refill)


SELECTIONS = by_name(top_bottom, uniform, gaussian)
