"""`tagsvm.rank`: photos by the relevance of their tags."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.flags import Flag
from tagsvm.method.matching import Keywords, tag_matches
from tagsvm.method.probability import calibrate, has_contrast, sample_stream
from tagsvm.method.recipe.targets import tag_scores
from tagsvm.method.relevance import TagScorer
from tagsvm.method.text import stem_words
from tagsvm.tool.arguments import PathLike, Words, as_path, as_terms, check_choice, check_count
from tagsvm.tool.pool import TaggedPhotos, report

Recipe = Literal["refined", "paper"]
Scored = tuple[np.ndarray, np.ndarray, tuple[Flag, ...]]
"""The scores of all photos, the mask of the pool's matches, and the flags."""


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
    scores, matches, flags = (_by_stems if recipe == "paper" else _by_keywords)(photos, terms)
    if not has_contrast(scores[photos.pool_rows], matches):
        raise InputError(f"{photos.folder}: all train photos get the same score. Try other terms or recipe.")
    pool = calibrate(scores[photos.pool_rows], matches, sample_stream(seed, terms[0]))
    report([*flags, *pool.flags])
    probabilities, labels = pool.probability_at(scores), scores > pool.threshold
    probabilities[photos.pool_rows], labels[photos.pool_rows] = pool.probability, pool.positive
    order = np.argsort(-scores, kind="stable")
    return Ranking(
        [photos.ids[row] for row in order.tolist()], scores[order], probabilities[order], labels[order]
    )


def _by_keywords(photos: TaggedPhotos, terms: list[str]) -> Scored:
    keywords = Keywords(photos.pool_tags)
    matches, flags = keywords.matches(terms)
    photos.check_matches(terms, matches)
    tags = photos.tags.rename(keywords.keys)
    return tag_scores(TagScorer(tags, keywords.sets), tags, keywords, terms), matches, flags


def _by_stems(photos: TaggedPhotos, terms: list[str]) -> Scored:
    from tagsvm.method.recipe.paper import relevance
    from tagsvm.tool.lexicons import lexicons_for

    stems = photos.tags.rename(stem_words)
    matches, flags = tag_matches(stems.take(photos.pool_rows), terms)
    photos.check_matches(terms, matches)
    wordnet, brown = lexicons_for(terms)
    scores = relevance(stems, terms, brown, wordnet.concept_synonyms)
    assert scores is not None
    return scores, matches, flags
