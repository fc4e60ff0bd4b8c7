"""The five built-in features, after those that come with NUS-WIDE.

Each maps CIELAB pictures, (pictures, 3, side, side), to (pictures, dimensions). The scales are fixed, so a
row depends on its picture alone, and chosen so that two photos lie about 1 apart, which suits an SVM with
C near 1. Histograms hold the roots of their shares, or one large area would drown the rest.
"""

import inspect
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tagsvm.data.fingerprints import file_digest
from tagsvm.data.pictures.batch import PictureBatch
from tagsvm.data.pictures.feature import DECODED_SIDE

# Raise this with any change to the numbers, here or in decoding: caches and detectors go by it.
VERSION = 1

LIGHTNESS_CENTRES = (5, 35, 65, 95)
CHROMA_CENTRES = (-40, -12, 0, 12, 40)
DISTANCES = (1, 3, 5, 7)
HUES = 8
DIRECTIONS = 8
GRID = 4
WAVELET_STEPS = (1, 2, 4, 8)


def colour_histogram(lab: np.ndarray) -> np.ndarray:
    """4 × 5 × 5 bins of L*, a* and b*. A pixel is shared among the nearest, so small shifts matter little."""
    quarters = [lab[..., row::2, column::2] for row in (0, 1) for column in (0, 1)]
    pixels = np.mean(quarters, axis=0).reshape(len(lab), 3, -1)
    centres = (LIGHTNESS_CENTRES, CHROMA_CENTRES, CHROMA_CENTRES)
    light, a, b = (_shares(pixels[:, channel], centres[channel]) for channel in range(3))
    chroma = (a[:, :, None] * b[:, None]).reshape(len(lab), -1, pixels.shape[-1])
    return np.sqrt(light @ chroma.swapaxes(1, 2) / pixels.shape[-1]).reshape(len(lab), -1)


def correlogram(lab: np.ndarray) -> np.ndarray:
    """For 36 colours and 4 distances, the share of pixel pairs that far apart that both have the colour."""
    colours, n_colours = _quantise(lab), 4 + 4 * HUES
    shares = []
    for d in DISTANCES:
        pairs = ((colours[:, d:], colours[:, :-d]), (colours[:, :, d:], colours[:, :, :-d]))
        counts = np.add(*(_count(one, n_colours, one == other) for one, other in pairs))
        shares.append(counts / (2 * colours[0, d:].size))
    return np.sqrt(np.hstack(shares)) * 0.6


def edge_histogram(lab: np.ndarray) -> np.ndarray:
    """The strength of the edges in 8 directions, in each cell of a 4 × 4 grid and in the whole picture."""
    light = np.pad(lab[:, 0], ((0, 0), (1, 1), (1, 1)), mode="edge")
    down, across = light[:, 2:, 1:-1] - light[:, :-2, 1:-1], light[:, 1:-1, 2:] - light[:, 1:-1, :-2]
    strength = np.sqrt(down**2 + across**2)
    direction = np.arctan2(down, across) * (DIRECTIONS / np.pi)
    lower = np.floor(direction)
    cell = np.arange(lab.shape[-1]) * GRID // lab.shape[-1]
    first_bin = (cell[:, None] * GRID + cell) * DIRECTIONS
    sums = np.zeros((len(lab), GRID**2 * DIRECTIONS))
    for step, share in enumerate([1 - (direction - lower), direction - lower]):
        sums += _count(first_bin + (lower.astype(int) + step) % DIRECTIONS, sums.shape[1], strength * share)
    cells = sums / lab[0, 0].size
    whole = cells.reshape(len(lab), -1, DIRECTIONS).sum(axis=1)
    # The added 1 keeps the noise of a flat picture from counting as its edges.
    return np.sqrt(np.hstack([cells, whole]) / (whole.sum(axis=1, keepdims=True) + 1)) * 1.7


def wavelet_texture(lab: np.ndarray) -> np.ndarray:
    """Haar details of 4 sizes, 3 channels and 3 directions: mean strength by thirds, and its spread.

    The transform is undecimated, so moving the picture by a pixel changes little.
    """
    smooth = lab * np.array([1, 2, 2], np.float32)[:, None, None]  # colour varies less than lightness
    statistics = []
    for step in WAVELET_STEPS:
        low, high = _haar(smooth, step)
        smooth, *details = (*_haar(low.swapaxes(2, 3), step), *_haar(high.swapaxes(2, 3), step))
        smooth = smooth.swapaxes(2, 3)
        for detail in details:
            strength = np.abs(detail)
            by_row, third = strength.mean(axis=2), detail.shape[-1] // 3
            statistics += [band.mean(axis=2) for band in np.split(by_row, [third, -third], axis=2)]
            statistics.append(strength.std(axis=(2, 3)))
    return np.log1p(4 * np.hstack(statistics)) * 0.075


def colour_moments(lab: np.ndarray) -> np.ndarray:
    """The mean, deviation and skew (the third moment's cube root) of L*, a* and b* on a 4 × 4 grid."""
    size = lab.shape[-1] // GRID
    cells = lab.reshape(len(lab), 3, GRID, size, GRID, size).swapaxes(3, 4).reshape(len(lab), -1, size**2)
    mean = cells.mean(axis=2)
    offsets = cells - mean[:, :, None]
    squares = offsets * offsets
    return np.hstack([mean, np.sqrt(squares.mean(axis=2)), np.cbrt((squares * offsets).mean(axis=2))]) / 200


def _haar(values: np.ndarray, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Half the sum and half the difference of rows `step` apart."""
    upper, lower = values[:, :, :-step], values[:, :, step:]
    return (lower + upper) / 2, (lower - upper) / 2


def _shares(values: np.ndarray, centres: tuple[int, ...]) -> np.ndarray:
    """Each value's share in the bins around it: (pictures, bins, pixels)."""
    position = np.interp(values, centres, np.arange(len(centres))).astype(np.float32)
    return np.maximum(0, 1 - np.abs(position[:, None] - np.arange(len(centres), dtype=np.float32)[:, None]))


def _quantise(lab: np.ndarray) -> np.ndarray:
    """Each pixel's colour: one of 4 greys, or one of 8 hues, dark or light, and dull or vivid."""
    light, a, b = lab.swapaxes(0, 1)
    chroma = np.sqrt(a * a + b * b)
    hue = np.floor(np.arctan2(b, a) * (HUES / (2 * np.pi)) + 0.5).astype(np.int16) % HUES
    grey = (light / 25).astype(np.int16).clip(0, 3)
    return np.where(chroma < 6, grey, 4 + 4 * hue + 2 * (light > 50) + (chroma > 25)).astype(np.int16)


def _count(bins: np.ndarray, n_bins: int, weights: np.ndarray) -> np.ndarray:
    """Each picture's weighted histogram: (pictures, bins)."""
    offsets = np.arange(len(bins))[:, None, None] * n_bins
    return np.bincount((bins + offsets).ravel(), weights.ravel(), len(bins) * n_bins).reshape(-1, n_bins)


DESCRIPTORS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    describe.__name__: describe
    for describe in (colour_histogram, correlogram, edge_histogram, wavelet_texture, colour_moments)
}


class Descriptor:
    """A built-in feature as an `Extractor`."""

    side = DECODED_SIDE

    def __init__(self, name: str) -> None:
        self.kind = f"tagsvm:{name}:v{VERSION}"
        self.code = file_digest(Path(__file__)) + file_digest(Path(inspect.getfile(PictureBatch)))
        self._describe = DESCRIPTORS[name]

    def compute(self, batch: PictureBatch) -> np.ndarray:
        return self._describe(batch.lab).astype(np.float32)
