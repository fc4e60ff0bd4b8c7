"""Average precision, and the paper's columns C and D (section 4.4)."""

import numpy as np


def average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """AP over the whole ranking, not interpolated, equal scores taken together. NaN with no positive."""
    levels, hits = np.unique(scores[np.flatnonzero(truth)], return_counts=True)
    if not len(levels):
        return float("nan")
    hits_so_far = np.cumsum(hits[::-1])[::-1]
    ranked_so_far = len(scores) - np.searchsorted(np.sort(scores), levels)
    return float(np.repeat(hits_so_far / ranked_so_far, hits).mean())


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the `count` best scores; among equals, the earliest."""
    near = np.flatnonzero(
        scores >= (np.partition(scores, -count)[-count] if count < len(scores) else -np.inf)
    )
    return near[np.argsort(-scores[near], kind="stable")[:count]]


def percent_gains(ap: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Each concept's improvement in percent. Column C is their mean."""
    return 100 * (ap - baseline) / baseline


def percent_improved(ap: np.ndarray, baseline: np.ndarray) -> float:
    """Column D: the share of concepts whose AP rises, in percent."""
    return float(100 * np.mean(ap > baseline))
