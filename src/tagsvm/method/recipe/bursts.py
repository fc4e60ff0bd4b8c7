"""Bursts and copies: photos so alike that holding one out, and not the others, would prove nothing."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tagsvm.method.seeds import generator
from tagsvm.method.svm.threads import run_all

BLOCK = 1024  # photos that are all compared with each other
TREES = 2  # ways of cutting a larger pool into blocks of similar photos
LINKS = 8  # from each photo, to the nearest in its block
LARGEST = 256  # photos in one group
RADIUS = 0.25  # of the distance that a tenth of all pairs fall below
SAMPLE = 256

Distances = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From two sets of pool positions to the distances between their photos."""


def _in_blocks(positions: np.ndarray) -> list[np.ndarray]:
    return np.split(positions, range(BLOCK, len(positions), BLOCK))


def _similar_blocks(
    distances: Distances, positions: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Halve the photos, again and again, by which of two random ones they are nearer to."""
    if len(positions) <= BLOCK:
        yield positions
        return
    pair = rng.choice(positions, 2, replace=False)
    to_pair = np.vstack([distances(block, pair) for block in _in_blocks(positions)])
    for half in np.array_split(positions[np.argsort(to_pair[:, 0] - to_pair[:, 1], kind="stable")], 2):
        yield from _similar_blocks(distances, np.sort(half), rng)


def _links(distances: Distances, block: np.ndarray, radius: float) -> tuple[np.ndarray, ...]:
    """The two ends and the length of each link within the radius."""
    among = distances(block, block)
    crowded = np.flatnonzero((among <= radius).sum(axis=1) > 1)
    nearest = np.argsort(among[crowded], axis=1, kind="stable")[:, : LINKS + 1]
    starts = np.broadcast_to(crowded[:, None], nearest.shape)
    kept = among[starts, nearest] <= radius
    return block[starts[kept]], block[nearest[kept]], among[starts, nearest][kept]


def burst_groups(distances: Distances, size: int, seed: int, threads: int = 1) -> np.ndarray:
    """A number for each photo of the pool, which the photos of a burst share."""
    rng = generator(seed, "bursts")
    sample = np.sort(rng.permutation(size)[:SAMPLE])
    radius = RADIUS * float(np.quantile(distances(sample, sample), 0.1 + 1 / max(len(sample), 2)))
    # A camera numbers a burst's files in a row. Copies may lie anywhere.
    blocks = _in_blocks(np.arange(size))
    for _ in range(TREES if size > BLOCK else 0):
        blocks += _similar_blocks(distances, np.arange(size), rng)
    links = run_all(lambda block: _links(distances, block, radius), blocks, threads)
    starts, ends, lengths = map(np.concatenate, zip(*links, strict=True))

    # Where photos lie densely, links chain into groups that are no bursts. Shorter links part them.
    kept = np.ones(len(lengths), bool)
    for limit in [*(radius / 2 ** np.arange(1, 8)), -np.inf, -np.inf]:
        graph = sparse.coo_array((kept[kept], (starts[kept], ends[kept])), shape=(size, size))
        groups = connected_components(graph, directed=False)[1]
        too_large = np.bincount(groups)[groups] > LARGEST
        if not too_large.any():
            break
        kept &= ~too_large[starts] | (lengths <= limit)
    return groups
