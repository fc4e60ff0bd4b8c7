"""How good a detector is, from the held-out scores of tagged photos and of those with other keywords."""

import numpy as np
from scipy.special import ndtri

FEWEST_GROUPS = 5  # on either side
NEAR_CHANCE = (0.65, 0.95)  # an AUC below the first always is, and one above the second never
LIKELY_SHARE = 0.7  # of the way from the others' median score to that of the tagged photos
CONFIDENCE = 0.99  # that an AUC between the two is no fluke


def _percentiles(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The share of the others that each score beats. A tie counts half."""
    others = np.sort(others)
    return (
        (np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")) / 2 / len(others)
    )


def held_out_auc(
    scores: np.ndarray, matches: np.ndarray, others: np.ndarray, groups: np.ndarray
) -> tuple[float, bool]:
    """The AUC of two masks, in which a burst of matches counts as one, and whether it is near chance."""
    _, group_of, sizes = np.unique(groups[matches], return_inverse=True, return_counts=True)
    other_groups = int(np.count_nonzero(np.bincount(groups[others])))
    if min(len(sizes), other_groups) < FEWEST_GROUPS:
        return np.nan, False
    auc = float(np.average(_percentiles(scores[matches], scores[others]), weights=1 / sizes[group_of]))
    # Held-out scores lean on each other, which doubles the usual variance of an AUC by chance.
    spread = np.sqrt(2 * (1 / len(sizes) + 1 / other_groups) / 12)
    return auc, bool(auc < np.clip(0.5 + ndtri(CONFIDENCE) * spread, *NEAR_CHANCE))


def likely_threshold(scores: np.ndarray, matches: np.ndarray, others: np.ndarray) -> float:
    """The score at which likely hits end. Medians ignore wrong tags, and the hits among the others."""
    low = np.median(scores[others])
    return float(low + LIKELY_SHARE * (np.median(scores[matches]) - low))
