"""`tagsvm.rank`: photos by the relevance of their tags."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from tagsvm.method.flags import Flag
from tagsvm.method.probability import calibrate, has_contrast, sample_stream
from tagsvm.method.recipe.targets import tag_scores
from tagsvm.method.relevance import TagScorer
from tagsvm.method.text import stem_words
from tagsvm.tool.arguments import PathLike, Words, as_path, check_choice, check_count
from tagsvm.tool.pool import TaggedPhotos, report, report_matches

Recipe = Literal["refined", "paper"]


@dataclass(frozen=True)
class Ranking:
    """Photos, best first: their ids, scores, p(concept | score), and whether they count as the concept."""

    ids: list[str]
    scores: np.ndarray
    probabilities: np.ndarray
    labels: np.ndarray


def rank(
    collection: PathLike,
    terms: Words,
    *,
    recipe: Recipe = "refined",
    seed: int = 0,
    exclude: Words = (),
    synonyms: Iterable[Words] = (),
) -> Ranking:
    """Rank all of a collection's photos by their tags. Only the train rows inform the scores.

    The first of the `terms` is the concept's name. Each of the `synonyms` is a group of words that are one.
    """
    check_choice("recipe", recipe, get_args(Recipe))
    check_count("The seed", seed, least=0)
    photos = TaggedPhotos(as_path(collection), exclude, synonyms, reviewed=False)
    terms = photos.words(terms)
    matches, flags = photos.matches(terms, recipe)
    photos.check_matches(terms, matches)
    if recipe == "paper":
        scores, more = _papers_scores(photos, terms)
        flags += more
    else:
        tags = photos.tags.rename(photos.keywords.keys)
        scores = tag_scores(TagScorer(tags, photos.keywords.sets), tags, photos.keywords, terms)
        report_matches(photos.keywords, terms, flags)
    if not has_contrast(scores[photos.pool_rows], matches):
        flags += (Flag.NO_CONTRAST,)
    photos.check_flags(terms, flags)
    pool = calibrate(scores[photos.pool_rows], matches, sample_stream(seed, terms[0]))
    report([*flags, *pool.flags])
    probabilities = pool.probability_at(scores)
    probabilities[photos.pool_rows] = pool.probability
    labels = scores > pool.threshold
    labels[photos.pool_rows] = pool.positive
    order = np.argsort(-scores, kind="stable")
    return Ranking(
        [photos.ids[row] for row in order.tolist()], scores[order], probabilities[order], labels[order]
    )


def _papers_scores(photos: TaggedPhotos, terms: list[str]) -> tuple[np.ndarray, tuple[Flag, ...]]:
    from tagsvm.method.recipe.paper import relevance
    from tagsvm.tool.lexicons import read_lexicons

    wordnet, brown = read_lexicons()
    return relevance(photos.tags.rename(stem_words), photos.stems, terms, brown, wordnet.concept_synonyms)
