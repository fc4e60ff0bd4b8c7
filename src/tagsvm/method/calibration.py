"""What section 3.1 makes of a concept's scores, and what selection and weighting need of it."""

from dataclasses import dataclass

import numpy as np

from tagsvm.method.flags import Flag

FAMILIES = ("gaussian", "weibull", "gamma")  # of Table III


@dataclass(frozen=True)
class Calibration:
    """Per pool image, its score, p(c|s) and label; and the threshold between the labels."""

    scores: np.ndarray
    probability: np.ndarray
    positive: np.ndarray
    threshold: float
    threshold_probability: float = 0.5
    flags: tuple[Flag, ...] = ()

    def probability_at(self, scores: np.ndarray) -> np.ndarray:
        """p(c|s) between the pool's scores."""
        # p rises with s, so sorting each alone keeps the pairs.
        return np.interp(scores, np.sort(self.scores), np.sort(self.probability))
