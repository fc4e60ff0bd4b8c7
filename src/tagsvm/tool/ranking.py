"""`tagsvm.rank`: photos by the relevance of their tags."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.calibration import Calibration
from tagsvm.method.matching import tag_matches
from tagsvm.method.recipe.targets import tag_scores
from tagsvm.method.relevance import TagScorer
from tagsvm.tool.arguments import PathLike, Words, as_path, as_terms, check_choice, check_count
from tagsvm.tool.pool import TaggedPhotos, report

Recipe = Literal["refined", "paper"]


@dataclass(frozen=True)
class Ranking:
    """Photos, best first: their ids, scores, p(concept | score), and whether they count as the concept."""

    ids: list[str]
    scores: np.ndarray
    probabilities: np.ndarray
    labels: np.ndarray


def rank(collection: PathLike, terms: Words, *, recipe: Recipe = "refined", seed: int = 0) -> Ranking:
    """Rank all of a collection's photos by their tags. Only the train rows inform the scores.

    The first of the `terms` is the concept's name.
    """
    terms = as_terms(terms)
    check_choice("recipe", recipe, get_args(Recipe))
    check_count("The seed", seed, least=0)
    photos = TaggedPhotos(as_path(collection))
    photos.check_matches(terms)
    if recipe == "paper":
        from tagsvm.tool.paper import relevance

        scores = relevance(photos.tags, terms)
    else:
        scores = tag_scores(TagScorer(photos.tags, photos.pool), photos.tags, terms)
    pool = calibrate_pool(photos, scores[photos.pool_rows], terms, seed)
    report([*tag_matches(photos.pool, terms)[1], *pool.flags])
    probabilities, labels = pool.probability_at(scores), scores > pool.threshold
    probabilities[photos.pool_rows], labels[photos.pool_rows] = pool.probability, pool.positive
    order = np.argsort(-scores, kind="stable")
    return Ranking(
        [photos.ids[row] for row in order.tolist()], scores[order], probabilities[order], labels[order]
    )


def calibrate_pool(photos: TaggedPhotos, scores: np.ndarray, terms: list[str], seed: int) -> Calibration:
    """Section 3.1 on the pool's scores."""
    # Imported late: SciPy's distributions would add a second to the refined recipe's training.
    from tagsvm.method.probability import calibrate, has_contrast, sample_stream

    matches, _ = tag_matches(photos.pool, terms)
    if not has_contrast(scores, matches):
        raise InputError(f"{photos.folder}: all train photos get the same score. Try other terms or recipe.")
    return calibrate(scores, matches, sample_stream(seed, terms[0]))
