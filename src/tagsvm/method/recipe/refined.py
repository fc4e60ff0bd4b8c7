"""The refined recipe from end to end. docs/recipe.md gives what each step adds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsvm.method.flags import UNTRAINABLE, Flag
from tagsvm.method.recipe.fusion import Part
from tagsvm.method.recipe.pixels import PoolPixels
from tagsvm.method.recipe.targets import concept_flags, tag_scores, with_lookalikes, without_keenness
from tagsvm.method.relevance import TagScorer
from tagsvm.method.svm.kernels import Kind
from tagsvm.method.wordsets import WordSets

LANDMARKS = 1600
FIRST_ROUND_LANDMARKS = 400


@dataclass(frozen=True)
class Refined:
    """Detectors for `fuse`: a part and a weight for each feature, and each concept's flags."""

    parts: list[Part]
    weights: np.ndarray
    flags: list[tuple[Flag, ...]]


def train_refined(
    tags: WordSets,
    concepts: Sequence[Sequence[str]],
    features: Sequence[np.ndarray],
    rows: np.ndarray,
    kinds: Sequence[Kind],
    seed: int = 0,
    threads: int = 1,
) -> Refined:
    """A detector for each list of terms, from the pool's stemmed `tags` and its `rows` of the features.

    `kinds` are "rbf" or "chi2". Concepts share their kernel values, and so their feature weights. One that
    cannot be trained is flagged, and scores every image 0. The number of threads changes no result.
    """
    flags = [concept_flags(tags, terms) for terms in concepts]
    scorer, targets = TagScorer(tags, tags), np.zeros((len(concepts), len(rows)), np.float32)
    trainable = [index for index, own in enumerate(flags) if UNTRAINABLE.isdisjoint(own)]
    for index in trainable:
        targets[index] = without_keenness(tags, tag_scores(scorer, tags, concepts[index]))

    pixels = PoolPixels(features, rows, kinds, seed, threads)
    weights = pixels.feature_weights(targets[trainable or slice(None)].T)
    first = pixels.ridge(targets.T, weights, FIRST_ROUND_LANDMARKS).fit_adapted()
    looks = pixels.scores(pixels.parts(first, weights))
    for index in trainable:
        targets[index] = with_lookalikes(tags, targets[index], looks[index])
    final = pixels.ridge(targets.T, weights, LANDMARKS).fit_adapted()
    return Refined(pixels.parts(final, weights), weights, flags)
