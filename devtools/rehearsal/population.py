"""A generated data set before it is written in any layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import NormalDist

import numpy as np

from devtools.rehearsal.features import draw_appearances
from devtools.rehearsal.vocabulary import draw_vocabulary
from tagsvm.data.generate.scenes import Scenes, draw_scenes
from tagsvm.data.generate.tags import Habits, draw_tags
from tagsvm.method.wordsets import WordSets


@dataclass(frozen=True)
class Design:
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
    appearances: np.ndarray


def draw_population(
    rng: np.random.Generator, design: Design, terms: Mapping[str, Sequence[str]], words: Sequence[str]
) -> Population:
    """Draw the images. `terms` has each concept's terms; `words` are real, commonest first."""
    concepts = sorted(design.concepts or terms)
    quantiles = [NormalDist().inv_cdf((rank + 0.5) / len(concepts)) for rank in range(len(concepts))]
    priors = rng.permutation(np.exp(design.prior_spread * np.array(quantiles)))
    scenes = draw_scenes(
        rng, design.images, priors * design.mean_prior / priors.mean(), design.settings, design.clustering
    )
    term_tags = [["".join(term.lower().split()) for term in terms[concept]] for concept in concepts]
    vocabulary = draw_vocabulary(rng, design.vocabulary, words, chain(*term_tags))
    tags = draw_tags(rng, scenes, term_tags, vocabulary, design.habits)
    sets = WordSets.from_lists(tags)
    carriers = (sets.holding([word, f"{word}s"]) for word in sorted(set(chain(*term_tags))))
    return Population(
        concepts, scenes, tags, draw_appearances(rng, scenes, design.clarity, carriers, design.style)
    )
