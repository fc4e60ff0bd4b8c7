"""What every source of features delivers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    from tagsvm.data.pictures.batch import PictureBatch


@dataclass(frozen=True)
class Feature:
    """One feature of some images, in the order of their ids."""

    values: np.ndarray  # (images, dimensions) float32; zero where not present
    present: np.ndarray  # (images,) false for a picture that cannot be read
    kind: str  # what the numbers are: only features of one kind can be compared


class Extractor(Protocol):
    """Computes one feature from pictures."""

    kind: str

    def compute(self, batch: "PictureBatch") -> np.ndarray:
        """(pictures, dimensions). A row depends on its picture alone."""
