"""What the paper's method and the refined recipe are compared with."""

from dataclasses import replace

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.flags import UNTRAINABLE, Flag
from tagsvm.method.fusion import Part
from tagsvm.method.recipe.interface import Concepts, NotApplicable, Pool, Trained, linear_models
from tagsvm.method.recipe.pixels import LANDMARKS, PoolPixels
from tagsvm.method.recipe.targets import concept_matches
from tagsvm.method.recipe.words import name_vectors
from tagsvm.method.selection import pool_order
from tagsvm.method.svm.kernels import pool_kernel
from tagsvm.method.svm.threads import serial_blas
from tagsvm.method.svm.training import Model


def logistic_regression(pool: Pool, concepts: Concepts, c: float) -> Trained:
    """Each feature is centred, and scaled so that together they have a variance of 1."""
    from sklearn.linear_model import LogisticRegression

    ends = np.cumsum([one.values.shape[1] for one in pool.features.values()])
    x = np.hstack([pool.values(name) for name in pool.features])
    mean = x.mean(axis=0, dtype=np.float64)
    x -= mean
    variances = np.split(np.einsum("ij,ij->j", x, x, dtype=np.float64) / len(x), ends[:-1])
    scale = np.concatenate([np.full(len(one), np.sqrt(one.sum() * len(ends)) or 1) for one in variances])
    x /= scale

    weights = np.zeros((len(concepts), x.shape[1]))
    biases = np.zeros(len(concepts))
    flags = []
    for index, terms in enumerate(concepts.values()):
        matches, own = concept_matches(pool.keywords, terms)
        flags.append(own)
        if UNTRAINABLE.isdisjoint(own):
            with serial_blas():
                fit = LogisticRegression(C=c, max_iter=1000).fit(x, matches)
            weights[index] = fit.coef_[0] / scale
            biases[index] = fit.intercept_[0] - weights[index] @ mean
    # Late fusion takes the mean of the parts, where the regression takes their sum.
    by_feature = dict(zip(pool.features, np.hsplit(weights * len(ends), ends[:-1]), strict=True))
    return replace(linear_models(by_feature, dict.fromkeys(pool.features, biases)), flags=flags)


def vote(pool: Pool, concepts: Concepts, k: int | None, voters: int) -> Trained:
    """Li, Snoek and Worring (2009), on each feature. At most `voters` random photos of the pool vote."""
    if voters < 1 or (k is not None and k < 1):
        raise InputError(f"Neighbour voting has k = {k} and voters = {voters}. Give numbers of 1 or more.")
    chosen = np.sort(pool_order(pool.seed, len(pool))[:voters])
    # Tags are so rare that a few neighbours would seldom cast a vote.
    k = min(k or round(2 * np.sqrt(len(chosen))), len(chosen))
    models = []
    flags = []
    for terms in concepts.values():
        matches, own = concept_matches(pool.keywords, terms)
        votes = matches[chosen] * float(UNTRAINABLE.isdisjoint(own))
        models.append(Model(pool.rows[chosen], votes, -k * float(votes.mean()), None, not votes.any(), True))
        flags.append(own)
    parts = {
        name: Part(pool_kernel(one.kernel, one.values, pool.rows), models, one.values, k)
        for name, one in pool.features.items()
    }
    return Trained(parts, flags, {"k": k})


def text_similarity(pool: Pool, concepts: Concepts) -> Trained:
    if not (vectors := name_vectors(pool, concepts)):
        raise NotApplicable("Zero-shot search needs a feature with a text side, such as siglip2.")
    return linear_models(vectors)


def from_labels(pool: Pool, concepts: Concepts) -> Trained:
    """It learns from the photos that are labelled for every concept that has labels at all."""
    unlabelled = np.full(len(pool), np.nan)
    labels = np.array([(pool.labels or {}).get(name, unlabelled) for name in concepts], np.float32)
    has_labels = ~np.isnan(labels).all(axis=1)
    labelled = np.flatnonzero(~np.isnan(labels[has_labels]).any(axis=0))
    targets = np.nan_to_num(labels[:, labelled])
    if not targets.any():
        raise NotApplicable("The ceiling needs true labels for the photos that it learns from.")
    pixels = PoolPixels(pool.take(labelled))
    weights = np.ones(len(labelled))
    pixels.weigh_features(targets, weights)
    fit = pixels.ridge(targets, weights, LANDMARKS).fit_adapted()
    return Trained(pixels.parts(fit), [() if np.ptp(one) else (Flag.ONE_CLASS,) for one in targets])
