"""What the tags say about a concept, with the pool's own tags as the corpus."""

from collections.abc import Sequence

import numpy as np

from tagsvm.method.flags import Flag
from tagsvm.method.matching import Keywords, named
from tagsvm.method.relevance import ConceptWords, TagScorer
from tagsvm.method.wordsets import WordSets

PRIOR_PHOTOS = 2  # average photos that join each tag's own, so that a rare tag counts for less
LOOKALIKE_SHARE = 0.4
MAX_KEENNESS = (
    0.25  # a stronger tie to the number of tags is the concept's own: its photos are the tagged ones
)
_FLAT = 1e-9  # a spread below this is rounding


def standardised(values: np.ndarray) -> np.ndarray:
    """The values with mean 0 and variance 1, or zeros if they are all equal."""
    spread = values.std(dtype=np.float64)
    return (values - values.mean(dtype=np.float64)) / (spread if spread > _FLAT else np.inf)


def concept_matches(keywords: Keywords, terms: Sequence[str]) -> tuple[np.ndarray, tuple[Flag, ...]]:
    """The photos that match, and the fallbacks. With one of `UNTRAINABLE`, the tags teach nothing."""
    matches, flags = keywords.matches(terms)
    return matches, (*flags, Flag.NO_CONTRAST) if len(matches) and matches.all() else flags


def tag_scores(scorer: TagScorer, tags: WordSets, keywords: Keywords, terms: Sequence[str]) -> np.ndarray:
    """A match with the name, which is precise but rare, plus equation 17 with CR, which reaches further.

    `scorer` scores `tags` with the pool as its corpus. In the pool, both parts get the same variance.
    """
    pool = keywords.sets
    known = sorted(set(keywords.keys(terms)) & pool.position.keys())
    words = ConceptWords(known, known)
    pool_matches, flags = keywords.matches(terms)
    matches = tags.holding(known) if Flag.ANY_TERM in flags else named(tags, terms, keywords.keys)
    relevance = scorer.scores(words, "cr")
    in_pool = relevance if tags is pool else TagScorer(pool, pool).scores(words, "cr")
    return np.average([matches, relevance], axis=0, weights=[max(in_pool.std(), _FLAT), pool_matches.std()])


def without_keenness(pool: WordSets, scores: np.ndarray) -> np.ndarray:
    """The standardised scores, less what follows from the mere number of tags.

    Keen taggers match every concept more often, and a detector would learn their style.
    """
    scores, keenness = standardised(scores), standardised(np.log1p(np.diff(pool.matrix.indptr)))
    return standardised(scores - keenness * np.clip(np.mean(keenness * scores), 0, MAX_KEENNESS))


def lookalike_scores(pool: WordSets, looks: np.ndarray) -> np.ndarray:
    """For each photo, how much the other photos of its best tag look like the concept; 0 at least.

    `looks` (pool,) are a first detector's scores. This finds tags that go with the concept's looks though
    never with its terms. A photo's own pixels do not count, or the detector would only repeat itself.
    """
    looks, tags, starts = standardised(looks), pool.matrix.indices, pool.matrix.indptr
    photos = np.repeat(np.arange(len(pool)), np.diff(starts))
    totals = np.bincount(tags, looks[photos], len(pool.vocabulary))
    best = np.zeros(len(pool))
    np.maximum.at(best, photos, (totals[tags] - looks[photos]) / (pool.counts[tags] - 1 + PRIOR_PHOTOS))
    return best


def with_lookalikes(pool: WordSets, targets: np.ndarray, looks: np.ndarray) -> np.ndarray:
    """The second round's targets. The cube leaves only the tags that are very like the concept."""
    return without_keenness(
        pool, targets + LOOKALIKE_SHARE * standardised(lookalike_scores(pool, looks) ** 3)
    )
