"""Wild rows: features so far from all others that they must be faults, such as a fill value of -9999."""

from collections.abc import Iterator

import numpy as np

# A wild row lies this many times as far from the pool's centre as a typical row does.
WILD_DISTANCE = 30
# Real histograms have rare bins, in which one image can lie 100 such distances above the centre.
# So the one value of a row that lies furthest above the centre counts only with this share of its distance.
PEAK_SHARE = 0.2
_SAMPLE = 1000
_CHUNK = 512


def chunks(features: np.ndarray, rows: np.ndarray) -> Iterator[np.ndarray]:
    """`features[rows]` in pieces that stay in cache, so that a mapped pool is never loaded whole."""
    values = np.asarray(features)
    return (values[rows[at : at + _CHUNK]] for at in range(0, len(rows), _CHUNK))


def _squared_lengths(x: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", x, x)


@np.errstate(over="ignore")
def wild_rows(features: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The wild ones among `rows`, which are row numbers into `features` (n, d). Ordinary data has none."""
    rows = np.asarray(rows)
    if not len(rows):
        return rows
    # Medians stay put even if nearly half of the rows are wild.
    sample = np.asarray(features[rows[:: -(-len(rows) // _SAMPLE)]], np.float64)
    centre = np.sort(sample, axis=0)[len(sample) // 2]
    distances = _squared_lengths(sample - centre)
    distances = np.sort(distances[distances > 0])  # blank images may be the majority
    if not len(distances):
        return rows[:0]
    limit = WILD_DISTANCE**2 * distances[len(distances) // 2]

    def is_wild(x: np.ndarray) -> np.ndarray:
        far = _squared_lengths(x - centre) > limit
        offsets = x[far] - centre
        peak = np.arange(len(offsets)), offsets.argmax(axis=1)
        offsets[peak] *= np.where(offsets[peak] > 0, PEAK_SHARE, 1)
        far[far] = _squared_lengths(offsets) > limit
        return far

    return rows[np.concatenate([is_wild(x) for x in chunks(features, rows)])]
