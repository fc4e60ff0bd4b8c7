"""Training weights of the three methods (equations 5 and 6), and the costs of equation 1.

A weighting takes the calibrated pool and a training set's rows in it, and returns q for each row.
"""

import numpy as np

from tagsvm.method.calibration import Calibration
from tagsvm.method.registry import by_name, weighting


def distance_weights(values: np.ndarray, threshold: float) -> np.ndarray:
    """0 at the threshold, 1 at the greatest distance from it."""
    distance = np.abs(values - threshold)
    return distance / distance.max() if distance.any() else distance


@weighting("SVM")
def svm(pool: Calibration, rows: np.ndarray) -> np.ndarray:
    """Every image counts the same."""
    return np.ones(len(rows))


@weighting("s-SVM")
def s_svm(pool: Calibration, rows: np.ndarray) -> np.ndarray:
    """Equation 5: by the score's distance from the threshold."""
    return distance_weights(pool.scores[rows], pool.threshold)


@weighting("p-SVM")
def p_svm(pool: Calibration, rows: np.ndarray) -> np.ndarray:
    """Equation 6: by the probability's distance from the threshold."""
    return distance_weights(pool.probability[rows], pool.threshold_probability)


WEIGHTINGS = by_name(svm, s_svm, p_svm)


def sample_costs(weights: np.ndarray, positive: np.ndarray, q_pos: float, q_neg: float) -> np.ndarray:
    """Equation 1's cost of each sample's slack: Q·q."""
    return weights * np.where(positive, q_pos, q_neg)
