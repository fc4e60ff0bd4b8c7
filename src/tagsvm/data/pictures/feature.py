"""What every source of features delivers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    from tagsvm.data.pictures.batch import PictureBatch

# Pictures are decoded at a reduced size, with at least this many pixels on the shorter side.
DECODED_SIDE = 256


@dataclass(frozen=True)
class Feature:
    """One feature of some images, in the order of their ids."""

    values: np.ndarray  # (images, dimensions) float32; zero where not present
    present: np.ndarray  # (images,) false for a picture that cannot be read
    kind: str  # what the numbers are: only features of one kind can be compared
    columns: tuple[str, ...] = ()  # the names in a stored feature's file, if it has any


class Extractor(Protocol):
    """Computes one feature from pictures."""

    kind: str
    code: str  # a digest of the source, where the cache should notice edits
    side: int  # `DECODED_SIDE`, unless it needs larger pictures

    def compute(self, batch: "PictureBatch") -> np.ndarray:
        """(pictures, dimensions). A row depends on its picture alone."""
