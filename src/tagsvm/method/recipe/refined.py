"""The refined recipe from end to end. docs/recipe.md gives what each step adds."""

from dataclasses import dataclass

import numpy as np

from tagsvm.method.flags import UNTRAINABLE
from tagsvm.method.recipe.interface import Concepts, Pool, Trained
from tagsvm.method.recipe.pixels import LANDMARKS, PoolPixels
from tagsvm.method.recipe.targets import concept_matches, tag_scores, with_lookalikes, without_keenness
from tagsvm.method.relevance import TagScorer

FIRST_ROUND_LANDMARKS = 400


@dataclass(frozen=True)
class Learnt:
    trained: Trained


def learn(pool: Pool, concepts: Concepts) -> Learnt:
    """A detector for each concept. They share their kernel values, and so their feature weights."""
    tags = pool.keywords.sets
    terms = list(concepts.values())
    flags = [concept_matches(pool.keywords, one)[1] for one in terms]
    scorer = TagScorer(tags, tags)
    targets = np.zeros((len(concepts), len(pool)), np.float32)
    trainable = [index for index, own in enumerate(flags) if UNTRAINABLE.isdisjoint(own)]
    for index in trainable:
        targets[index] = without_keenness(tags, tag_scores(scorer, tags, pool.keywords, terms[index]))

    pixels = PoolPixels(pool)
    weights = pixels.feature_weights(targets[trainable or slice(None)].T)
    first = pixels.ridge(targets.T, weights, FIRST_ROUND_LANDMARKS).fit_adapted()
    scores = pixels.scores(list(pixels.parts(first, weights).values()))
    for index in trainable:
        targets[index] = with_lookalikes(tags, targets[index], scores[index])
    final = pixels.ridge(targets.T, weights, LANDMARKS).fit_adapted()
    details = {"feature_weights": dict(zip(pool.features, weights.tolist(), strict=True))}
    return Learnt(Trained(pixels.parts(final, weights), flags, details))
