"""The demo's pictures: a landscape with a few simple objects in it."""

from collections.abc import Collection, Sequence

import numpy as np
from PIL import Image, ImageDraw

SIZE = 96
OVERSAMPLING = 2  # Pillow draws without smoothing

Colour = tuple[int, int, int]
# A Pillow shape, the colours it may have, and its x, y, x, y... from -10 to 10 with y downwards.
Part = tuple[str, list[Colour], Sequence[float]]

WHITE, BLACK, BROWN, GREY = (242, 242, 238), (40, 40, 46), (116, 76, 44), (122, 124, 138)
RED, YELLOW, PINK, PURPLE = (208, 52, 46), (252, 208, 48), (240, 120, 176), (142, 72, 190)
GREEN, BLUE, CREAM, ORANGE = (30, 106, 50), (40, 84, 190), (238, 214, 168), (244, 140, 40)

SKIES = [(140, 192, 238), (110, 168, 226), (186, 204, 220), (244, 196, 160), (166, 166, 208)]
GROUNDS = [(116, 176, 88), (150, 184, 96), (216, 196, 140), (150, 150, 140)]
WATER = (52, 124, 176)

_ANGLES = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_RAYS = (np.tile([9, 5.5], 12) * [np.cos(_ANGLES), np.sin(_ANGLES)]).T.ravel().tolist()

# Back to front: each object's range of heights in the picture, its scale, and its parts.
OBJECTS: dict[str, tuple[tuple[float, float], float, list[Part]]] = {
    "sun": (
        (0.15, 0.24),
        0.9,
        [("polygon", [YELLOW, ORANGE], _RAYS), ("ellipse", [YELLOW], [-5.5, -5.5, 5.5, 5.5])],
    ),
    "mountain": (
        (0.40, 0.44),
        1.2,
        [
            ("polygon", [GREY, (104, 112, 110)], [-14, 9, 0, -9, 14, 9]),
            ("polygon", [WHITE], [0, -9, 4.6, -3, 2, -4.2, 0, -2, -2, -4.2, -4.6, -3]),
        ],
    ),
    "balloon": (
        (0.20, 0.32),
        0.9,
        [
            ("line", [BLACK], [-3.5, 2, -1.5, 8, 1.5, 8, 3.5, 2]),
            ("ellipse", [PURPLE, PURPLE, RED, PINK], [-6.5, -10, 6.5, 4]),
            ("ellipse", [WHITE, YELLOW], [-2, -10, 2, 4]),
            ("rectangle", [BROWN], [-2, 7, 2, 10]),
        ],
    ),
    "house": (
        (0.50, 0.58),
        1.0,
        [
            ("rectangle", [CREAM, WHITE], [-7, -1, 7, 9]),
            ("polygon", [RED, RED, BROWN], [-9.5, -1, 0, -9, 9.5, -1]),
            ("rectangle", [BROWN], [-4.5, 2.5, -1, 9]),
            ("rectangle", [BLUE, YELLOW], [1.5, 2, 5, 5.5]),
        ],
    ),
    "tree": (
        (0.48, 0.56),
        1.1,
        [
            ("rectangle", [BROWN], [-1.3, 0, 1.3, 10]),
            ("ellipse", [GREEN, (52, 128, 44)], [-7.5, -6, 7.5, 3]),
            ("ellipse", [GREEN], [-5, -10, 5, 0]),
        ],
    ),
    "boat": (
        (0.70, 0.80),
        1.0,
        [
            ("ellipse", [WATER], [-15, 4, 15, 12]),
            ("polygon", [BROWN, RED], [-9, 4, 9, 4, 6, 8.5, -6, 8.5]),
            ("polygon", [WHITE], [0.5, -10, 0.5, 3, 8, 3]),
            ("polygon", [WHITE, ORANGE], [-0.7, -7, -0.7, 3, -6.5, 3]),
        ],
    ),
    "car": (
        (0.76, 0.84),
        1.0,
        [
            ("polygon", [BLUE, BLUE, RED], [-10, 4, -10, -1, -6, -1, -4, -6, 3, -6, 6, -1, 10, 0, 10, 4]),
            ("polygon", [WHITE], [-4.4, -1, -3, -4.7, 2.3, -4.7, 4.4, -1]),
            ("ellipse", [BLACK], [-8, 1.5, -3, 6.5]),
            ("ellipse", [BLACK], [3, 1.5, 8, 6.5]),
        ],
    ),
    "flower": (
        (0.74, 0.84),
        0.9,
        [
            ("rectangle", [GREEN], [-0.5, 0, 0.5, 10]),
            ("polygon", [GREEN], [0, 9, 2, 5, 5.5, 4.5, 4, 7.5]),
            ("ellipse", [PINK, PINK, PURPLE, WHITE], [-7, -6, 7, -1]),
            ("ellipse", [], [-2.5, -10.5, 2.5, 3.5]),
            ("ellipse", [YELLOW], [-2, -5.5, 2, -1.5]),
        ],
    ),
}
CLOUD: list[Part] = [("ellipse", [WHITE, (200, 202, 210)], [-10, -1, 10, 5]), ("ellipse", [], [-5, -5, 5, 4])]


def draw_picture(rng: np.random.Generator, shown: Collection[str]) -> Image.Image:
    """A square picture of the named `OBJECTS`."""
    side = SIZE * OVERSAMPLING
    picture = Image.new("RGB", (side, side), _shade(rng, SKIES))
    pen = ImageDraw.Draw(picture)
    pen.rectangle([0, side * rng.uniform(0.48, 0.54), side, side], _shade(rng, GROUNDS))
    for _ in range(rng.integers(3)):
        _draw_parts(rng, pen, CLOUD, (rng.random(), rng.uniform(0.08, 0.3)), 0.8)
    # Spread out, so that no object hides another.
    names = [name for name in OBJECTS if name in shown]
    across = (rng.permutation(len(names)) + rng.uniform(0.25, 0.75, len(names))) / max(len(names), 1)
    for name, x in zip(names, (0.08 + 0.84 * across).tolist(), strict=True):
        heights, scale, parts = OBJECTS[name]
        _draw_parts(rng, pen, parts, (x, rng.uniform(*heights)), scale)
    return picture.reduce(OVERSAMPLING)


def _draw_parts(
    rng: np.random.Generator,
    pen: ImageDraw.ImageDraw,
    parts: list[Part],
    centre: tuple[float, float],
    scale: float,
) -> None:
    """Draw one object. A part with no colours of its own takes the colour of the part before."""
    unit = scale * rng.uniform(0.014, 0.022)
    colour = BLACK
    for shape, colours, outline in parts:
        colour = _shade(rng, colours) if colours else colour
        points = [(value * unit + centre[i % 2]) * SIZE * OVERSAMPLING for i, value in enumerate(outline)]
        getattr(pen, shape)(points, fill=colour)


def _shade(rng: np.random.Generator, colours: list[Colour]) -> Colour:
    """One of the colours, a little changed."""
    pick, *shifts = rng.random(4).tolist()
    red, green, blue = (
        min(255, max(0, round(value + 36 * shift - 18)))
        for value, shift in zip(colours[int(pick * len(colours))], shifts, strict=True)
    )
    return red, green, blue


def picture_features(pictures: Sequence[Image.Image]) -> dict[str, np.ndarray]:
    """The features "colour" and "shape", a row for each picture."""
    side = SIZE // 2
    halved = b"".join(picture.reduce(2).tobytes() for picture in pictures)
    strip = Image.frombytes("RGB", (side, side * len(pictures)), halved)
    return {
        "colour": _colour_histograms(np.asarray(strip).reshape(-1, side, side, 3)),
        "shape": _edge_strengths(np.asarray(strip.convert("F")).reshape(-1, side, side) / 255),
    }


def _colour_histograms(pixels: np.ndarray) -> np.ndarray:
    """Of 4 × 4 × 4 colours: (pictures, 64), each summing to 1."""
    levels = pixels >> 6
    bins = levels[..., 0] * 16 + levels[..., 1] * 4 + levels[..., 2]
    return np.array([np.bincount(one.ravel(), minlength=64) for one in bins]) / bins[0].size


def _edge_strengths(grey: np.ndarray) -> np.ndarray:
    """In 8 directions and 6 horizontal bands: (pictures, 48)."""
    down, right = np.gradient(grey, axis=(1, 2))
    direction = np.rint(np.arctan2(down, right) * 8 / np.pi).astype(np.int8) & 7
    band = np.arange(grey.shape[1], dtype=np.int16)[:, None] * 6 // grey.shape[1]
    cells = zip(band * 8 + direction, np.hypot(down, right), strict=True)
    return np.sqrt([np.bincount(bins.ravel(), strengths.ravel(), 48) for bins, strengths in cells])
