"""Maximum-likelihood fits to scores, and their distance from a histogram (sections 3.1 and 4.3)."""

from typing import Any

import numpy as np
from scipy import optimize, special, stats

MIN_DISTINCT_SCORES = 3

Distribution = Any  # SciPy's frozen distributions have no public type


def _spread_out(scores: np.ndarray, distinct: int) -> bool:
    # Scores that differ by rounding alone would give a spike, or no solution at all.
    return len(np.unique(scores)) >= distinct and scores.std() > 1e-6 * np.abs(scores).max()


def _weibull(scores: np.ndarray) -> Distribution:
    """From the likelihood equation of the shape; SciPy's general optimiser strays on small scales."""
    logs = np.log(scores / scores.max())

    def slope(shape: float) -> float:
        return float(np.average(logs, weights=np.exp(shape * logs)) - logs.mean() - 1 / shape)

    shape = optimize.brentq(slope, 1e-4, 1e12)
    return stats.weibull_min(shape, scale=scores.max() * np.mean(np.exp(shape * logs)) ** (1 / shape))


def fit(family: str, scores: np.ndarray) -> Distribution | None:
    """The fit, or None where there is none. Weibull and Gamma take the positive scores, with location 0."""
    if family == "gaussian":
        return stats.norm(scores.mean(), scores.std()) if _spread_out(scores, 2) else None
    positive = scores[scores > 0]
    if not _spread_out(positive, MIN_DISTINCT_SCORES):
        return None
    return _weibull(positive) if family == "weibull" else stats.gamma(*stats.gamma.fit(positive, floc=0))


def bin_masses(distribution: Distribution, edges: np.ndarray) -> np.ndarray:
    """The probability of each bin; the end bins take the tails."""
    return np.diff(distribution.cdf(edges[1:-1]), prepend=0, append=1)


def jensen_shannon(first: np.ndarray, second: np.ndarray) -> float:
    """The Jensen-Shannon divergence of two histograms, in bits."""
    first, second = first / first.sum(), second / second.sum()
    # Halving the sum could round a denormal mass to zero.
    both = first + second
    return float((special.rel_entr(2 * first, both) + special.rel_entr(2 * second, both)).sum() / np.log(16))
