"""Decoded pictures, and the small CIELAB form that the built-in features share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

# Every picture is brought to this square, so that a thumbnail and a full photo are described alike.
SIDE = 64

_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4).astype(np.float32)
_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_XYZ_OVER_WHITE = (_XYZ / _XYZ.sum(axis=1, keepdims=True)).tolist()


@dataclass
class PictureBatch:
    """Upright sRGB pictures of any size."""

    pictures: list[Image.Image]

    @cached_property
    def lab(self) -> np.ndarray:
        """L*, a* and b*: (pictures, 3, SIDE, SIDE) float32."""
        small = [
            np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BICUBIC)) for picture in self.pictures
        ]
        red, green, blue = _LINEAR[np.moveaxis(np.stack(small), 3, 0).copy()]
        x, y, z = (_compress(r * red + g * green + b * blue) for r, g, b in _XYZ_OVER_WHITE)
        return np.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], axis=1)


def _compress(ratio: np.ndarray) -> np.ndarray:
    return np.where(ratio > (6 / 29) ** 3, np.cbrt(ratio), ratio / (3 * (6 / 29) ** 2) + 4 / 29)
