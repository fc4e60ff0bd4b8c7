"""The probability that a photo shows a keyword, from its held-out score, where most tags are missing.

Photos show the keyword with probability sigmoid(slope · (score - edge)), and some share of those are tagged.
An edge is the more likely, the better it splits the scores into two heaps, the larger the share that it
implies, and the better it explains where the tags fall. The result is a mean over all edges and a few slopes.

The constants were fitted to the labels of MIRFLICKR's and NUS-WIDE's train photos, and to generated scores.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, gammainc, softmax

from tagsvm.method.recipe.interface import Quality

MIN_PHOTOS = 5
CUT_OFF = 0.3  # about where precision and recall are in balance
TRUSTED_TEXT = 0.95  # the text weight from which the keyword's name bears its tags out

BINS = 48
SLOPES = np.array([0.6, 1.0, 1.7])  # times `_steepness`
STRAY_SHARE = 0.15  # of the tags, which fall on any photo
MAX_TAGGED_SHARE = 0.95
TAG_WEIGHT = 0.05  # of each tag's evidence, since people tag the clearest examples rather than any
SHARE_PRIOR = 10.0  # nats for an edge, times the share tagged that it implies
USUAL_MAX_SHARE = 0.8
SPLIT_PRIOR = 10.0  # nats for an edge, times the share of the scores' variance that it explains
# Trust rises from none to full as the scores fall into two heaps (a bell curve's best split explains 0.64 of
# its variance), or as the AUC nears 1. It shifts the log odds.
TRUSTED_SPLITS = (0.6, 0.8)
TRUSTED_AUCS = (0.92, 0.99)
TRUST_LOG_ODDS = (-1.4, 0.95)
# A few tags must not claim a third of the library. Each vouches for some photos: more if the name bears the
# tags out, and more again as the AUC nears 1.
PHOTOS_PER_TAG = 10
PHOTOS_PER_TAG_WITH_TEXT = 50
NEAR_PERFECT_AUCS = (0.97, 0.995)
NEAR_PERFECT_FACTOR = (1, 10)
EXCESS_PRIOR = 10.0  # nats against an edge, times the log of its photos over those vouched for
WRONG_TAG_RATE = 1.35  # on photos that do not show the keyword, as a multiple of the rate on all photos
MARGIN = 1e-9  # 0 and 1 are kept for the user's own decisions


def is_learnable(quality: Quality) -> bool:
    """Whether a keyword can be told from the pixels well enough to suggest it."""
    # What many photos show has a low AUC, as its untagged photos count against it. So with the text's
    # support, less will do. A few shots, such as one camera's, often look alike by chance.
    least, margin = (0.7, 0.3) if quality.text_weight >= TRUSTED_TEXT else (0.75, 0.5)
    return bool(quality.auc >= least + margin / np.sqrt(max(quality.groups, 1))) and not quality.near_chance


@dataclass(frozen=True)
class Curves:
    """At some rising `scores`, the probability of showing the keyword, for three kinds of photo."""

    scores: np.ndarray
    without_keywords: np.ndarray
    with_other_keywords: np.ndarray
    tagged: np.ndarray

    def probabilities(
        self, scores: np.ndarray, is_tagged: np.ndarray, has_keywords: np.ndarray
    ) -> np.ndarray:
        """Each photo's probability. A score of NaN gives NaN."""
        result = np.empty(len(scores))
        for mask, curve in (
            (~has_keywords, self.without_keywords),
            (has_keywords, self.with_other_keywords),
            (is_tagged, self.tagged),
        ):
            result[mask] = np.interp(scores[mask], self.scores, curve)
        return result.clip(MARGIN, 1 - MARGIN)


def fit_curves(
    scores: np.ndarray, is_tagged: np.ndarray, has_keywords: np.ndarray, quality: Quality
) -> Curves:
    """From the pool's held-out scores, and two masks of its photos."""
    scores = scores.astype(np.float64)
    spread = scores.std() or 1.0
    centres, width = np.linspace(scores.min(), scores.max() + 1e-6 * spread, BINS, retstep=True)
    bins = np.rint((scores - centres[0]) / width).astype(np.intp)
    photos = np.bincount(bins[has_keywords], minlength=BINS)
    tags = np.bincount(bins[is_tagged], minlength=BINS)
    standard = (centres - scores.mean()) / spread
    explained = _explained_by_split(standard, photos)
    best_split = min(explained.max(), 1)

    auc = np.fmax(quality.auc, 0.5)
    slopes = SLOPES * _steepness(standard @ tags / max(tags.sum(), 1), best_split, auc)
    log_odds = slopes[:, None, None] * (standard - standard[:, None])  # (slopes, edges, bins)
    excess = np.maximum(np.cumsum(photos[::-1])[::-1] / _vouched_for(quality, auc), 1)
    log_prior = SPLIT_PRIOR * explained - EXCESS_PRIOR * np.log(excess)
    weights, tagged_share = _posterior(expit(log_odds), photos, tags, log_prior)

    by_split = np.interp(best_split, TRUSTED_SPLITS, TRUST_LOG_ODDS)
    by_auc = np.interp(auc, TRUSTED_AUCS, TRUST_LOG_ODDS)
    each = expit(log_odds + max(by_split, by_auc))
    shown = np.tensordot(weights, each)
    rightly_tagged = np.tensordot(weights * tagged_share, each)
    wrongly_tagged = WRONG_TAG_RATE * tags.sum() / photos.sum() * (1 - shown)
    return Curves(
        centres,
        shown,
        (shown - rightly_tagged) / (1 - rightly_tagged),
        rightly_tagged / (rightly_tagged + wrongly_tagged),
    )


def _vouched_for(quality: Quality, auc: float) -> float:
    """The most photos that may well show the keyword."""
    cautious_count = max(np.sqrt(quality.groups) - 1.5, 0.5) ** 2
    each = PHOTOS_PER_TAG_WITH_TEXT if quality.text_weight >= TRUSTED_TEXT else PHOTOS_PER_TAG
    return quality.matches + cautious_count * each * float(
        np.interp(auc, NEAR_PERFECT_AUCS, NEAR_PERFECT_FACTOR)
    )


def _steepness(tagged_mean: float, best_split: float, auc: float) -> float:
    """The curve spans the way up to the tagged photos' scores, and is steeper the more they stand apart."""
    return (auc / (1.01 - auc)) ** 0.4 / (1.01 - best_split) ** 0.75 / max(tagged_mean, 0.5)


def _explained_by_split(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each bin, the variance between the photos up to it and those above it (Otsu's criterion)."""
    share = np.cumsum(counts) / counts.sum()
    moment = np.cumsum(counts * values) / counts.sum()
    return (moment[-1] * share - moment) ** 2 / (share * (1 - share) + 1e-9)


def _posterior(
    shown: np.ndarray, photos: np.ndarray, tags: np.ndarray, log_prior: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each curve in `shown`, its weight given the bins' counts, and the share tagged that it implies."""
    showing = shown @ photos + 1e-9
    right_tags = max((1 - STRAY_SHARE) * tags.sum(), 1)
    where_tags_fall = (1 - STRAY_SHARE) * shown / showing[..., None] + STRAY_SHARE / photos.sum()
    # Tags are Poisson counts. Integrating out the share, which is at most 1, leaves the incomplete gamma.
    evidence = TAG_WEIGHT * np.log(where_tags_fall) @ tags + np.log(gammainc(right_tags, showing) + 1e-300)
    share = np.minimum(right_tags / showing, MAX_TAGGED_SHARE)
    return softmax(evidence + log_prior + SHARE_PRIOR * np.minimum(share, USUAL_MAX_SHARE)), share
