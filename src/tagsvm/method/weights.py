"""Training weights of the three methods (equations 5 and 6), and the costs of equation 1."""

import numpy as np

from tagsvm.method.calibration import Calibration

METHODS = ("svm", "s_svm", "p_svm")


def distance_weights(values: np.ndarray, threshold: float) -> np.ndarray:
    """Equations 5 and 6: 0 at the threshold, 1 at the greatest distance from it."""
    distance = np.abs(values - threshold)
    return distance / distance.max() if distance.any() else distance


def training_weights(pool: Calibration, rows: np.ndarray) -> np.ndarray:
    """q for a training set: (METHODS, rows)."""
    return np.stack(
        [
            np.ones(len(rows)),
            distance_weights(pool.scores[rows], pool.threshold),
            distance_weights(pool.probability[rows], pool.threshold_probability),
        ]
    )


def sample_costs(weights: np.ndarray, positive: np.ndarray, q_pos: float, q_neg: float) -> np.ndarray:
    """Equation 1's cost of each sample's slack: Q·q."""
    return weights * np.where(positive, q_pos, q_neg)
