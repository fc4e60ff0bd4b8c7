"""The paper's recipe for one concept, with the study's functions and default settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from tagsvm.data.corpus import read_brown
from tagsvm.data.lexicon import WordNet
from tagsvm.errors import InputError
from tagsvm.method.calibration import Calibration
from tagsvm.method.flags import Flag
from tagsvm.method.recipe.fusion import Part
from tagsvm.method.relevance import TagScorer, concept_words
from tagsvm.method.selection import SELECTIONS, pool_order
from tagsvm.method.svm.kernels import Kind, pool_kernel
from tagsvm.method.svm.memory import check_size
from tagsvm.method.svm.training import train
from tagsvm.method.training_set import TrainingSet, choose_training_set
from tagsvm.method.weights import METHODS, sample_costs
from tagsvm.method.wordsets import WordSets
from tagsvm.study.settings import Settings
from tagsvm.tool.arguments import check_choice, check_count
from tagsvm.tool.lexicons import find_lexicons

SETTINGS = Settings.model_validate({})


@lru_cache(maxsize=1)
def _read_lexicons(wordnet: Path, brown: Path) -> tuple[WordNet, WordSets]:
    return WordNet(wordnet), read_brown(brown)


def relevance(tags: WordSets, terms: list[str]) -> np.ndarray:
    """Each photo's score by equation 17, with WordNet's synonyms and Brown as the corpus."""
    wordnet, corpus = _read_lexicons(*find_lexicons("wordnet", "brown"))
    words = concept_words(terms, wordnet.concept_synonyms(terms), corpus)
    if not words.words:
        raise InputError(
            f"The Brown corpus holds none of the terms ({', '.join(terms)}), so the paper's recipe cannot "
            "score them. Add a common English word, or use the default recipe."
        )
    return TagScorer(tags, corpus).scores(words, SETTINGS.relevance.similarity)


@dataclass(frozen=True)
class Cell:
    """One cell of the paper's tables. The default is the selection and method that it finds best."""

    n: int = SETTINGS.nuswide.sizes[0]
    selection: str = "top_bottom"
    method: str = "s_svm"
    kernel: str = "nonlinear"

    def __post_init__(self) -> None:
        check_count("N", self.n)
        check_choice("selection", self.selection, list(SELECTIONS))
        check_choice("method", self.method, METHODS)
        check_choice("kernel", self.kernel, SETTINGS.svm.kernels)

    def choose(self, pool: Calibration, seed: int) -> TrainingSet:
        """The training set, if it can be trained on."""
        options = {} if self.selection == "top_bottom" else getattr(SETTINGS, self.selection).model_dump()
        chosen = choose_training_set(
            pool, self.selection, self.n, pool_order(seed, len(pool.scores)), **options
        )
        if Flag.ONE_CLASS in chosen.flags:
            raise InputError(
                "The training set holds one class only. Choose a larger N, or another selection."
            )
        check_size(self.kernel, len(chosen.rows))
        return chosen

    def fit(
        self,
        chosen: TrainingSet,
        features: Sequence[np.ndarray],
        present: np.ndarray,
        kinds: Sequence[Kind],
        threads: int = 1,
    ) -> list[Part]:
        """A part for each of the pool's features. `present` masks the photos that have them."""
        svm, kept, parts = SETTINGS.svm, present[chosen.rows], []
        rows, positive = chosen.rows[kept], chosen.positive[kept]
        costs = sample_costs(
            chosen.weights[[METHODS.index(self.method)]][:, kept], positive, svm.q_pos, svm.q_neg
        )
        for kind, values in zip(kinds, features, strict=True):
            kernel = pool_kernel(
                "linear" if self.kernel == "linear" else kind, values, np.flatnonzero(present), svm.width
            )
            vectors = values[rows]
            parts.append(Part(kernel, train(vectors, positive, costs, kernel, threads), vectors))
        return parts
