"""Feature values without pictures: skewed, correlated columns that say a little about the concepts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from tagsvm.data.generate.scenes import Scenes

APPEARANCE_DIMENSIONS = 24
VARIANTS_PER_CONCEPT = 3  # so that no hyperplane fits a concept well
BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Columns:
    """A feature's statistics. Principal component j = 1, 2... has variance (j + plateau) ** -decay."""

    dimensions: int
    decay: float
    plateau: float
    skew: float  # the sigma of each column's log-normal distribution


def draw_appearances(
    rng: np.random.Generator, scenes: Scenes, clarity: float, carriers: Iterable[np.ndarray], style: float
) -> np.ndarray:
    """What every feature sees of an image: (images, APPEARANCE_DIMENSIONS), with unit variance.

    Each mask of `carriers` marks the images of one tag. Those share a `style`, as an album's photos do.
    Without it, the top and bottom of a ranking look so alike that most linear optima are w = 0.
    """
    appearances = rng.standard_normal((len(scenes.settings), APPEARANCE_DIMENSIONS), np.float32)
    appearances += (
        0.5
        * rng.standard_normal((scenes.settings.max() + 1, APPEARANCE_DIMENSIONS), np.float32)[scenes.settings]
    )
    for shown in scenes.labels.T:
        variants = rng.standard_normal(APPEARANCE_DIMENSIONS) + rng.standard_normal(
            (VARIANTS_PER_CONCEPT, APPEARANCE_DIMENSIONS)
        )
        appearances[shown] += clarity * rng.uniform(0.6, 1.4) * rng.choice(variants, shown.sum())
    for tagged in carriers:
        appearances[tagged] += style * rng.standard_normal(APPEARANCE_DIMENSIONS, np.float32)
    appearances -= appearances.mean(axis=0, dtype=float)
    appearances /= appearances.std(axis=0, dtype=float)
    return appearances


def draw_feature(rng: np.random.Generator, appearances: np.ndarray, columns: Columns) -> Iterator[np.ndarray]:
    """Blocks of rows, (rows, dimensions) float32. Every column is positive, with mean 1."""
    size = columns.dimensions
    view = np.linalg.qr(rng.standard_normal((APPEARANCE_DIMENSIONS, APPEARANCE_DIMENSIONS))).Q.astype(
        np.float32
    )
    spread = (np.arange(1, size + 1) + columns.plateau) ** (-columns.decay / 2)
    mixing = spread[:, None] * np.linalg.qr(rng.standard_normal((size, size))).Q
    mixing = (columns.skew * mixing / np.linalg.norm(mixing, axis=0)).astype(np.float32)
    for start in range(0, len(appearances), BLOCK_ROWS):
        seen = appearances[start : start + BLOCK_ROWS] @ view
        components = rng.standard_normal((len(seen), size), np.float32)
        components[:, :APPEARANCE_DIMENSIONS] = 0.6 * seen + 0.8 * components[:, :APPEARANCE_DIMENSIONS]
        yield np.exp(components @ mixing - columns.skew**2 / 2)


_WHOLE_PARTS = np.array([f"{sign}{whole}." for sign in ("", "-") for whole in range(100)], "S4").view("u4")
_THREE_DIGITS = np.array([f"{digits:03}" for digits in range(1000)], "S4").view("u4")


def format_rows(values: np.ndarray, after_each: bytes) -> list[bytes]:
    """Each row as "%f" would print it, with one byte after each number. Magnitudes are under 100.

    Table look-ups, as the full size has 320 million numbers.
    """
    millionths = np.rint(np.abs(values, dtype=float) * 1e6).astype(np.int32)
    thousandths = millionths // 1000
    whole = thousandths // 1000
    cells = np.empty((*values.shape, 3), "u4")
    cells[..., 0] = _WHOLE_PARTS[whole + 100 * (values < 0)]
    cells[..., 1] = _THREE_DIGITS[thousandths - 1000 * whole]
    cells[..., 2] = _THREE_DIGITS[millionths - 1000 * thousandths]
    cells.view("u1")[..., -1] = ord(after_each)
    return [row.tobytes().translate(None, b"\0") for row in cells]
