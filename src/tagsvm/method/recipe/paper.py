"""The paper's recipe from end to end, with its default settings. The study runs the same steps as rules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tagsvm.method.flags import UNTRAINABLE, Flag
from tagsvm.method.fusion import Part, fit_svms, model_flags
from tagsvm.method.matching import tag_matches
from tagsvm.method.probability import calibrate, has_contrast, sample_stream
from tagsvm.method.recipe.interface import Concepts, Pool, Trained
from tagsvm.method.relevance import TagScorer, concept_words
from tagsvm.method.selection import pool_order
from tagsvm.method.svm.kernels import pool_kernel
from tagsvm.method.svm.training import Model
from tagsvm.method.text import stem_words
from tagsvm.method.training_set import choose_training_set
from tagsvm.method.weights import WEIGHTINGS, sample_costs
from tagsvm.method.wordsets import WordSets

Q_POS = 5.0
Q_NEG = 1.0
SIMILARITY = "cr"

Synonyms = Callable[[Sequence[str]], Iterable[str]]


def relevance(
    stems: WordSets, pool: WordSets, terms: Sequence[str], corpus: WordSets, synonyms: Synonyms | None
) -> tuple[np.ndarray, tuple[Flag, ...]]:
    """The score of each set of `stems` by equation 17, and the fallbacks. `pool` holds the pool's stems."""
    words = concept_words(terms, synonyms(terms) if synonyms else (), corpus, pool)
    flags = {Flag.NO_TERM_IN_CORPUS: not words.words, Flag.NAME_NOT_IN_CORPUS: words.unknown}
    return TagScorer(stems, corpus).scores(words, SIMILARITY), tuple(flag for flag in flags if flags[flag])


@dataclass(frozen=True)
class Examples:
    """A concept's training photos, as pool positions, with their labels and costs."""

    positions: np.ndarray
    positive: np.ndarray
    costs: np.ndarray
    flags: tuple[Flag, ...]


@dataclass(frozen=True)
class PaperRecipe:
    """One entry of the paper's tables. With no `corpus`, the pool's own tags serve as one."""

    n: int
    selection: str
    method: str
    kernel: str
    corpus: WordSets | None
    synonyms: Synonyms | None

    def examples(self, stems: WordSets, terms: Sequence[str], seed: int) -> Examples:
        """Sections 3.1 to 3.3, which need the tags alone."""

        def untrained(flag: Flag) -> Examples:
            return Examples(np.empty(0, np.intp), np.empty(0, bool), np.empty(0), (flag,))

        matches, flags = tag_matches(stems, terms)
        if Flag.FEW_MATCHES in flags:
            return untrained(Flag.FEW_MATCHES)
        scores, of_words = relevance(stems, stems, terms, self.corpus or stems, self.synonyms)
        flags += of_words
        if Flag.NO_TERM_IN_CORPUS in flags:
            return untrained(Flag.NO_TERM_IN_CORPUS)
        if not has_contrast(scores, matches):
            return untrained(Flag.NO_CONTRAST)
        calibrated = calibrate(scores, matches, sample_stream(seed, terms[0]))
        chosen = choose_training_set(calibrated, self.selection, self.n, pool_order(seed, len(stems)))
        costs = sample_costs(WEIGHTINGS[self.method](calibrated, chosen.rows), chosen.positive, Q_POS, Q_NEG)
        return Examples(chosen.rows, chosen.positive, costs, (*flags, *calibrated.flags, *chosen.flags))

    def train(self, pool: Pool, concepts: Concepts) -> Trained:
        stems = pool.tags.rename(stem_words)
        features = [one.values for one in pool.features.values()]
        kernels = [
            pool_kernel("linear" if self.kernel == "linear" else one.kernel, one.values, pool.rows)
            for one in pool.features.values()
        ]
        parts = [Part(kernel, [], values) for kernel, values in zip(kernels, features, strict=True)]
        flags = []
        for terms in concepts.values():
            chosen = self.examples(stems, terms, pool.seed)
            if UNTRAINABLE.intersection(chosen.flags):
                models = [Model(np.empty(0, np.intp), np.empty(0), 0.0, None, True, True)] * len(parts)
                flags.append(chosen.flags)
            else:
                rows = pool.rows[chosen.positions]
                fitted = fit_svms(features, kernels, rows, chosen.positive, chosen.costs[None], pool.threads)
                models = [part.models[0] for part in fitted]
                flags.append(chosen.flags + model_flags(fitted, 0))
            for part, model in zip(parts, models, strict=True):
                part.models.append(model)
        details = {
            "n": int(self.n),
            "selection": self.selection,
            "method": self.method,
            "kernel": self.kernel,
        }
        return Trained(dict(zip(pool.features, parts, strict=True)), flags, details)
