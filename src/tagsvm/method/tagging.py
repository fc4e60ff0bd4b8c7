"""The probability that a photo shows a keyword, from its held-out score, where most tags are missing.

The tags say little of how common a thing is, since people tag a few clear examples. The scores of all photos
say more: a thing that can be seen parts them into two heaps, while a place or a camera leaves one bell curve.
So the probability is a logistic curve that rises between the heaps. It is then moved until the number of
photos that it expects is at least that of the tags, and at most what they vouch for.

The constants were fitted to the labels of MIRFLICKR's and NUS-WIDE's train photos, and to generated scores.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from tagsvm.method.recipe.interface import Quality

MIN_PHOTOS = 5
CUT_OFF = 0.3  # about where precision and recall are in balance
TRUSTED_TEXT = 0.95  # the text weight from which the keyword's name bears its tags out

BINS = 48
# The separation is the share of the scores' variance that their best split explains: 0.64 for a bell curve.
MAX_SEPARATION = 0.95
SPLIT_SHARPNESS = 100  # splits that explain nearly as much as the best are averaged with it
STEEPNESS = 0.52  # of the curve, times the variance that is left within the heaps
# The edge of the thing, in standard deviations above the mean score, lies a little beyond the split.
EDGE_FACTOR = 1.45
MAX_EDGE_DEPTH = 1.9  # below the tagged photos' mean, since a rare thing's heap is too small to split off
EDGE_SEPARATIONS = (0.6, 0.8)
EDGE_LOG_ODDS = (-1.6, -0.1)  # at the edge, for those two separations

# Trust rises from none to full as the scores fall into two heaps, or as the AUC nears 1.
TRUSTED_SEPARATIONS = (0.65, 0.72)
TRUSTED_AUCS = (0.9, 0.96)
AUC_MARGIN = 0.1  # taken off the AUC, over the root of the number of tagged shots
PHOTOS_PER_TAG = (0.1, 6)  # the untagged photos that each tag vouches for, with no trust and with full
TEXT_FACTOR = 20  # times as many if there are two heaps, and the name bears the tags out
SHIFTS = np.linspace(-30, 30, 121)  # of the log odds, between which the number of photos is interpolated

RIGHT_TAG_SHARE = 0.85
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
    standard = (centres - scores.mean()) / spread
    tags = max(int(is_tagged.sum()), 1)

    split, separation = _best_split(standard, np.bincount(bins, minlength=BINS))
    tagged_mean = standard[bins[is_tagged]].sum() / tags
    edge = max(EDGE_FACTOR * split, tagged_mean - MAX_EDGE_DEPTH)
    slope = STEEPNESS / (1 - separation)
    log_odds = slope * (standard - edge) + np.interp(separation, EDGE_SEPARATIONS, EDGE_LOG_ODDS)

    # Only photos with keywords are counted, as the others could not have been tagged.
    photos = np.bincount(bins[has_keywords], minlength=BINS)
    showing = np.clip(expit(log_odds) @ photos, tags, tags + _vouched_for(quality, separation))
    shift = np.interp(np.log(showing), np.log(expit(log_odds + SHIFTS[:, None]) @ photos), SHIFTS)
    shown = expit(log_odds + shift)

    rightly_tagged = RIGHT_TAG_SHARE * tags / showing * shown
    wrongly_tagged = WRONG_TAG_RATE * tags / photos.sum() * (1 - shown)
    return Curves(
        centres,
        shown,
        (shown - rightly_tagged) / (1 - rightly_tagged),
        rightly_tagged / (rightly_tagged + wrongly_tagged),
    )


def _best_split(values: np.ndarray, counts: np.ndarray) -> tuple[float, float]:
    """Where evenly spaced bins of standardised scores best part in two (Otsu's method), and how well."""
    share = np.cumsum(counts) / counts.sum()
    moment = np.cumsum(counts * values) / counts.sum()
    explained = ((moment[-1] * share - moment) ** 2 / (share * (1 - share) + 1e-9))[:-1]
    borders = (values[:-1] + values[1:]) / 2
    return float(softmax(SPLIT_SHARPNESS * explained) @ borders), min(explained.max(), MAX_SEPARATION)


def _vouched_for(quality: Quality, separation: float) -> float:
    """The most untagged photos that may well show the keyword. A few tags must not claim a whole style."""
    two_heaps = np.interp(separation, TRUSTED_SEPARATIONS, (0, 1))
    cautious_auc = quality.auc - AUC_MARGIN / np.sqrt(max(quality.groups, 1))
    trust = np.fmax(two_heaps, np.interp(cautious_auc, TRUSTED_AUCS, (0, 1)))
    each = np.exp(np.interp(trust, (0, 1), np.log(PHOTOS_PER_TAG)))
    return float(quality.groups * each * TEXT_FACTOR ** (two_heaps * quality.text_weight))
