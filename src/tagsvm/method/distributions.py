"""Maximum-likelihood fits to scores, and their distance from a histogram (sections 3.1 and 4.3).

The three families are written out, because importing SciPy's takes longer than most jobs' work.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

MIN_DISTINCT_SCORES = 3


class Distribution(ABC):
    """A fitted distribution of scores. The methods have SciPy's names."""

    @abstractmethod
    def mean(self) -> float: ...

    @abstractmethod
    def cdf(self, scores: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def logpdf(self, scores: np.ndarray) -> np.ndarray: ...

    def pdf(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(self.logpdf(scores))


@dataclass(frozen=True)
class Gaussian(Distribution):
    centre: float
    sd: float

    def mean(self) -> float:
        return self.centre

    def cdf(self, scores: np.ndarray) -> np.ndarray:
        return special.ndtr((scores - self.centre) / self.sd)

    def logpdf(self, scores: np.ndarray) -> np.ndarray:
        return -(((scores - self.centre) / self.sd) ** 2) / 2 - np.log(self.sd * math.sqrt(math.tau))


@dataclass(frozen=True)
class Gamma(Distribution):
    shape: float
    scale: float

    def mean(self) -> float:
        return self.shape * self.scale

    def cdf(self, scores: np.ndarray) -> np.ndarray:
        return special.gammainc(self.shape, np.maximum(scores, 0) / self.scale)

    def logpdf(self, scores: np.ndarray) -> np.ndarray:
        x = scores / self.scale
        logs = special.xlogy(self.shape - 1, x) - x - special.gammaln(self.shape) - np.log(self.scale)
        return np.where(x < 0, -np.inf, logs)


@dataclass(frozen=True)
class Weibull(Distribution):
    shape: float
    scale: float

    def mean(self) -> float:
        return self.scale * math.gamma(1 + 1 / self.shape)

    @np.errstate(over="ignore")
    def _cumulative_hazard(self, scores: np.ndarray) -> np.ndarray:
        return (np.maximum(scores, 0) / self.scale) ** self.shape

    def cdf(self, scores: np.ndarray) -> np.ndarray:
        return -np.expm1(-self._cumulative_hazard(scores))

    def logpdf(self, scores: np.ndarray) -> np.ndarray:
        logs = special.xlogy(self.shape - 1, scores / self.scale) + np.log(self.shape / self.scale)
        return np.where(scores < 0, -np.inf, logs - self._cumulative_hazard(scores))


def _spread_out(scores: np.ndarray, distinct: int) -> bool:
    # Scores that differ by rounding alone would give a spike, or no solution at all.
    return len(np.unique(scores)) >= distinct and scores.std() > 1e-6 * np.abs(scores).max()


def _best_shape(excess: Callable[[float], float]) -> float:
    """The root of a likelihood equation that rises with the shape, by bisection of its logarithm."""
    low, high = 1e-4, 1e14
    while high > low * (1 + 1e-14):
        middle = math.sqrt(low * high)
        low, high = (low, middle) if excess(middle) > 0 else (middle, high)
    return low


def _gamma(scores: np.ndarray) -> Gamma:
    log_ratio = np.log(scores.mean()) - np.log(scores).mean()
    shape = _best_shape(lambda shape: log_ratio - math.log(shape) + special.digamma(shape))
    return Gamma(shape, scores.mean() / shape)


def _weibull(scores: np.ndarray) -> Weibull:
    logs = np.log(scores / scores.max())
    centred = logs - logs.mean()

    def excess(shape: float) -> float:
        powers = np.exp(shape * logs)
        return (powers * centred).sum() / powers.sum() - 1 / shape

    shape = _best_shape(excess)
    return Weibull(shape, scores.max() * np.mean(np.exp(shape * logs)) ** (1 / shape))


def fit(family: str, scores: np.ndarray) -> Distribution | None:
    """The fit, or None where there is none. Weibull and Gamma take the positive scores, with location 0."""
    if family == "gaussian":
        return Gaussian(scores.mean(), scores.std()) if _spread_out(scores, 2) else None
    positive = scores[scores > 0]
    if not _spread_out(positive, MIN_DISTINCT_SCORES):
        return None
    return _weibull(positive) if family == "weibull" else _gamma(positive)


def bin_masses(distribution: Distribution, edges: np.ndarray) -> np.ndarray:
    """The probability of each bin; the end bins take the tails."""
    return np.diff(distribution.cdf(edges[1:-1]), prepend=0, append=1)


def jensen_shannon(first: np.ndarray, second: np.ndarray) -> float:
    """The Jensen-Shannon divergence of two histograms, in bits."""
    first, second = first / first.sum(), second / second.sum()
    # Halving the sum could round a denormal mass to zero.
    both = first + second
    return float((special.rel_entr(2 * first, both) + special.rel_entr(2 * second, both)).sum() / np.log(16))
