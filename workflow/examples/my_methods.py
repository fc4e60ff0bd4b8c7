"""One added method of each kind. Try them with:

tagsvm study --demo --config plugins=[workflow/examples/my_methods.py]
"""

import numpy as np

from tagsvm.plugins import linear_models, recipe, selection, similarity, tag_scorer, weighting


@similarity("Dice")
def dice(n, n1, n2, n12):
    """Of `n` texts, `n1` hold the first word, `n2` the second and `n12` both."""
    return 2 * n12 / (n1 + n2)


@tag_scorer("Share of tags")
def tag_share(tags, concept, corpus):
    """The share of each image's tags that are words of the concept."""
    hits = sum(tags.holding([word]).astype(float) for word in concept.words)
    return hits / np.maximum(tags.matrix.sum(axis=1), 1)


@selection("Top and random")
def top_random(pool, n, order):
    """The N best scores, and N of the other images at random."""
    top = order[np.argsort(-pool.scores[order], kind="stable")[:n]]
    return np.concatenate([top, order[~np.isin(order, top)][:n]])


@weighting("Power SVM")
def power_svm(pool, rows, *, exponent=0.5):
    """Equation 5, raised to a power."""
    distance = np.abs(pool.scores[rows] - pool.threshold)
    return (distance / distance.max()) ** exponent


@recipe("Nearest mean")
def nearest_mean(pool, concepts):
    """The direction from the average photo to the average tagged one."""
    weights = {}
    for name in pool.features:
        values = pool.values(name)
        centred = values - values.mean(axis=0)
        tagged = [pool.tagged(terms) for terms in concepts.values()]
        weights[name] = [centred[mask].sum(axis=0) / max(mask.sum(), 1) for mask in tagged]
    return linear_models(weights)
