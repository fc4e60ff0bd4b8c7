"""What every source of features delivers."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Feature:
    """One feature of some images, in the order of their ids."""

    values: np.ndarray  # (images, dimensions) float32; zero where not present
    present: np.ndarray  # (images,) false for a picture that cannot be read
    kind: str  # what the numbers are: only features of one kind can be compared
