"""A generated data set before it is written in any layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import NormalDist

import numpy as np

from tagsvm.data.generate.features import draw_looks
from tagsvm.data.generate.scenes import Scenes, draw_scenes
from tagsvm.data.generate.tags import Habits, draw_tags
from tagsvm.data.generate.vocabulary import draw_vocabulary
from tagsvm.method.wordsets import WordSets


@dataclass(frozen=True)
class Recipe:
    """The size and difficulty of a generated data set."""

    images: int
    concepts: tuple[str, ...] | None  # None for all
    mean_prior: float
    prior_spread: float  # the s.d. of the priors' logarithms
    settings: int
    vocabulary: int
    habits: Habits
    clarity: float  # how far a concept moves an image's features
    clustering: float = 0.15
    style: float = 0  # how far a term moves the features of the images that carry it, rightly or not


@dataclass(frozen=True)
class Population:
    """Images, in row order."""

    concepts: list[str]
    scenes: Scenes
    tags: list[list[str]]
    looks: np.ndarray


def draw_population(
    rng: np.random.Generator, recipe: Recipe, terms: Mapping[str, Sequence[str]], words: Sequence[str]
) -> Population:
    """Draw labels, tags and looks. `terms` has each concept's terms; `words` are real, commonest first."""
    concepts = sorted(recipe.concepts or terms)
    quantiles = [NormalDist().inv_cdf((rank + 0.5) / len(concepts)) for rank in range(len(concepts))]
    priors = rng.permutation(np.exp(recipe.prior_spread * np.array(quantiles)))
    scenes = draw_scenes(
        rng, recipe.images, priors * recipe.mean_prior / priors.mean(), recipe.settings, recipe.clustering
    )
    term_tags = [["".join(term.lower().split()) for term in terms[concept]] for concept in concepts]
    vocabulary = draw_vocabulary(rng, recipe.vocabulary, words, chain(*term_tags))
    tags = draw_tags(rng, scenes, term_tags, vocabulary, recipe.habits)
    sets = WordSets.from_lists(tags)
    carriers = (sets.holding([word, f"{word}s"]) for word in sorted(set(chain(*term_tags))))
    return Population(concepts, scenes, tags, draw_looks(rng, scenes, recipe.clarity, carriers, recipe.style))
