"""From scores to probabilities, a threshold and labels (section 3.1, equations 3, 4 and 7)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from tagsvm.method.calibration import Calibration
from tagsvm.method.distributions import Distribution, fit
from tagsvm.method.flags import Flag
from tagsvm.method.seeds import generator


@dataclass(frozen=True)
class ScoreModel:
    """p(s|c) and p(s|c̄). `lowest` is the smallest score that the Gamma was fitted to."""

    relevant: Distribution
    non_relevant: Distribution
    lowest: float

    def log_ratio(self, scores: np.ndarray) -> np.ndarray:
        """ln p(s|c)/p(s|c̄) at ascending scores, made monotone: a Gamma's tail outlasts a Gaussian's."""
        fitted = np.maximum(scores, self.lowest)
        ratio = self.relevant.logpdf(fitted) - self.non_relevant.logpdf(fitted)
        left_of_mean = max(1, np.searchsorted(scores, self.relevant.mean(), side="right"))
        bottom = ratio[:left_of_mean].argmin()
        ratio[:bottom] = ratio[bottom]
        return np.maximum.accumulate(ratio)


def prior_odds(relevant: np.ndarray) -> float:
    """λ = (1 - p(c)) / p(c), for a mask of the relevant images."""
    return float((~relevant).sum() / relevant.sum())


def posterior(log_ratio: np.ndarray, odds: float) -> np.ndarray:
    """Equation 7, from ln p(s|c)/p(s|c̄) and λ."""
    return expit(log_ratio - np.log(odds))


def crossing(scores: np.ndarray, probability: np.ndarray) -> float | None:
    """Equation 3 on ascending scores: midway between those that straddle p = 0.5, if any do."""
    above = np.searchsorted(probability, 0.5, side="right")
    if not 0 < above < len(scores):
        return None
    return float(scores[above - 1] if probability[above - 1] == 0.5 else scores[above - 1 : above + 1].mean())


def threshold_keeping(scores: np.ndarray, count: int) -> float:
    """The threshold below the best `count` scores and their equals; it always leaves both classes."""
    last_kept = np.partition(scores, -count)[-count]
    if last_kept == scores.min():
        last_kept = scores[scores > last_kept].min()
    return float((last_kept + scores[scores < last_kept].max()) / 2)


def sample_stream(seed: int, concept: str) -> np.random.Generator:
    """The random stream of a concept's non-relevant sample."""
    return generator(seed, "non-relevant", concept)


def non_relevant_sample(
    scores: np.ndarray, matches: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, tuple[Flag, ...]]:
    """The scores of as many non-matching images as there are matches, or of all if those allow no fit."""
    others = scores[~matches]
    sample = rng.choice(others, min(int(matches.sum()), len(others)), replace=False)
    return (sample, ()) if fit("gamma", sample) else (others, (Flag.ALL_NON_MATCHING,))


def fit_scores(relevant: np.ndarray, non_relevant: np.ndarray) -> ScoreModel | None:
    """The Gaussian and Gamma model of two samples of scores, if both can be fitted."""
    gaussian, gamma = fit("gaussian", relevant), fit("gamma", non_relevant)
    return ScoreModel(gaussian, gamma, non_relevant[non_relevant > 0].min()) if gaussian and gamma else None


def has_contrast(scores: np.ndarray, matches: np.ndarray) -> bool:
    """Whether `calibrate` has two classes to tell apart."""
    return bool(matches.any() and not matches.all() and scores.min() < scores.max())


def calibrate(scores: np.ndarray, matches: np.ndarray, rng: np.random.Generator) -> Calibration:
    """Probabilities, threshold and labels (equation 4) for the pool, from its scores and tag matches."""
    sample, flags = non_relevant_sample(scores, matches, rng)
    model = fit_scores(scores[matches], sample)
    if model is None:
        by_count = threshold_keeping(scores, int(matches.sum()))
        return Calibration(scores, matches.astype(float), matches, by_count, flags=(Flag.NO_FIT,))
    distinct, place = np.unique(scores, return_inverse=True)
    probability = posterior(model.log_ratio(distinct), prior_odds(matches))
    threshold, at_threshold = crossing(distinct, probability), 0.5
    if threshold is None:
        threshold = threshold_keeping(scores, int(matches.sum()))
        at_threshold = float(np.interp(threshold, distinct, probability))
        flags += (Flag.THRESHOLD_BY_COUNT,)
    return Calibration(scores, probability[place], scores > threshold, threshold, at_threshold, flags)
