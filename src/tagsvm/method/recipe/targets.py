"""What the tags say about a concept, with the pool's own tags as the corpus."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from tagsvm.method.flags import Flag
from tagsvm.method.matching import Keywords, named
from tagsvm.method.relevance import ConceptWords, TagScorer
from tagsvm.method.wordsets import WordSets

# A stronger tie to the number of tags is the concept's own: its photos are the tagged ones.
MAX_COUNT_CORRELATION = 0.25
MIDDLE_QUANTILE = 0.45  # of the tagged photos' scores, where a soft label is one half
STEEPNESS = 3.0  # of soft labels, per standard deviation of the scores
_FLAT = 1e-9  # a spread below this is rounding


def spread(values: np.ndarray) -> float:
    """The standard deviation, to divide by: infinite if the values are all equal."""
    deviation = float(values.std(dtype=np.float64))
    return deviation if deviation > _FLAT else np.inf


def standardised(values: np.ndarray) -> np.ndarray:
    """The values with mean 0 and variance 1, or zeros if they are all equal."""
    return (values - values.mean(dtype=np.float64)) / spread(values)


def concept_matches(keywords: Keywords, terms: Sequence[str]) -> tuple[np.ndarray, tuple[Flag, ...]]:
    """The photos that match, and the fallbacks. With one of `UNTRAINABLE`, the tags alone are not enough."""
    matches, flags = keywords.matches(terms)
    return matches, (*flags, Flag.NO_CONTRAST) if len(matches) and matches.all() else flags


def tag_scores(scorer: TagScorer, tags: WordSets, keywords: Keywords, terms: Sequence[str]) -> np.ndarray:
    """A match with the name, which is precise but rare, plus equation 17 with CR, which reaches further.

    `scorer` scores the keys `tags` with the pool's `keywords` as its corpus. In the pool, both parts get the
    same variance.
    """
    pool = keywords.sets
    known = sorted(key for key in set(keywords.keys(terms)) if key in pool.position)
    words = ConceptWords(known, known)
    pool_matches, flags = keywords.matches(terms)
    matches = tags.holding(known) if flags else named(tags, terms, keywords.keys)
    relevance = scorer.scores(words, "cr")
    in_pool = relevance if tags is pool else TagScorer(pool, pool).scores(words, "cr")
    return np.average([matches, relevance], axis=0, weights=[max(in_pool.std(), _FLAT), pool_matches.std()])


def without_tag_count(scores: np.ndarray, tag_counts: np.ndarray) -> np.ndarray:
    """The standardised scores, less what follows from a photo's mere number of tags.

    People who give many tags match every concept more often, and a detector would learn their style.
    """
    scores = standardised(scores)
    counts = standardised(np.log1p(tag_counts))
    return standardised(scores - counts * np.clip(np.mean(counts * scores), 0, MAX_COUNT_CORRELATION))


def soft_labels(scores: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """From 0 to 1: how far each photo's standardised score reaches those of the tagged photos."""
    return expit(STEEPNESS * (scores - np.quantile(scores[matches], MIDDLE_QUANTILE)))


def filled_in(
    targets: np.ndarray, known: np.ndarray, matches: np.ndarray, others: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """The targets, with each unknown photo's raised as far as its score comes towards the tagged photos'.

    The square keeps middling scores low, since most photos do not show the concept.
    """
    way = np.interp(scores, np.sort([np.median(scores[others]), np.median(scores[matches])]), (0, 1))
    return np.where(known, targets, targets + (targets[matches].mean() - targets) * way**2)
