"""The refined recipe from end to end. docs/recipe.md gives what each step adds."""

from dataclasses import dataclass, replace

import numpy as np

from tagsvm.method.flags import UNTRAINABLE, Flag
from tagsvm.method.recipe.interface import Concepts, Pool, Quality, Trained
from tagsvm.method.recipe.pixels import LANDMARKS, PoolPixels
from tagsvm.method.recipe.quality import held_out_auc, likely_threshold
from tagsvm.method.recipe.targets import concept_matches, standardised, tag_scores, without_keenness
from tagsvm.method.recipe.words import name_vectors
from tagsvm.method.relevance import TagScorer


@dataclass(frozen=True)
class Learnt:
    trained: Trained
    held_out: np.ndarray
    matches: np.ndarray
    known: np.ndarray
    groups: np.ndarray


def learn(pool: Pool, concepts: Concepts) -> Learnt:
    """A detector for each concept. They share their kernel values, and so their feature weights."""
    tags = pool.keywords.sets
    known = np.diff(tags.matrix.indptr) > 0
    found = [concept_matches(pool.keywords, one) for one in concepts.values()]
    matches = np.array([one for one, _ in found])
    flags = [one for _, one in found]
    scorer = TagScorer(tags, tags)
    targets = np.zeros((len(concepts), len(pool)), np.float32)
    for index, terms in enumerate(concepts.values()):
        if UNTRAINABLE.isdisjoint(flags[index]):
            targets[index] = without_keenness(tags, tag_scores(scorer, tags, pool.keywords, terms))
    weights = np.where(known, 1, 0.15)
    pixels = PoolPixels(pool)
    pixels.weigh_features(targets, weights)
    groups = pixels.bursts()
    ridge = pixels.ridge(targets, weights, LANDMARKS)
    fit = ridge.fit_adapted()
    held_out = ridge.held_out(fit, groups)
    scale = held_out.std(axis=1) + 1e-9
    held_out /= scale[:, None]
    parts = pixels.parts(replace(fit, coef=fit.coef / scale, bias=fit.bias / scale))
    for name, vectors in name_vectors(pool, concepts).items():
        text = vectors @ pool.values(name).T
        for index, model in enumerate(parts[name].models):
            model.weights = vectors[index] / text[index].std() * len(parts)
            model.bias -= float(text[index].mean() / text[index].std() * len(parts))
            model.constant = False
            held_out[index] += standardised(text[index])
        flags = [one if UNTRAINABLE.isdisjoint(one) else (Flag.TEXT_ONLY,) for one in flags]
    quality = []
    for scores, own in zip(held_out, matches, strict=True):
        others = known & ~own if (known & ~own).sum() >= 10 else ~own
        auc, near_chance = held_out_auc(scores, own, others, groups)
        count = len(np.unique(groups[own]))
        quality.append(
            Quality(auc, int(own.sum()), count, near_chance, likely_threshold(scores, own, others), 0.5)
        )
    return Learnt(
        Trained(parts, flags, {"feature_weights": pixels.shares}, quality), held_out, matches, known, groups
    )
