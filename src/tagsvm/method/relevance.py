"""Relevance of an image's tags to a concept (section 3.2, equations 13 to 17)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numba
import numpy as np

from tagsvm.method.similarity import SIMILARITIES
from tagsvm.method.text import is_stop, stem_words, term_stems
from tagsvm.method.wordsets import WordSets


@dataclass(frozen=True)
class ConceptWords:
    """The paper's T_c and W: sorted stems that the corpus holds. W includes T_c."""

    terms: list[str]
    words: list[str]


def concept_words(terms: Sequence[str], synonyms: Iterable[str], corpus: WordSets) -> ConceptWords:
    """Table I: the terms and their WordNet synonyms, stemmed. With no term in the corpus, W is empty."""
    known_terms = [stem for stem in term_stems(terms) if stem in corpus.position]
    added = {stem for stem in stem_words(list(synonyms)) if stem in corpus.position and not is_stop(stem)}
    return ConceptWords(known_terms, sorted({*known_terms, *added}) if known_terms else [])


@numba.njit(cache=True, nogil=True)
def _sum_matches(
    indptr: np.ndarray,
    indices: np.ndarray,
    counted: np.ndarray,
    similarity: np.ndarray,
    word_weights: np.ndarray,
    tag_values: np.ndarray,
) -> np.ndarray:
    """Per image: Σ_w weight(w)·R(w, T) with R of equation 13, Σ_t value(t), and |T|. Shape (3, images)."""
    sums = np.zeros((3, len(indptr) - 1))
    best = np.empty(len(word_weights))
    for image in range(len(indptr) - 1):
        best[:] = -np.inf
        for tag in indices[indptr[image] : indptr[image + 1]]:
            if counted[tag]:
                sums[1, image] += tag_values[tag]
                sums[2, image] += 1
                for word in range(len(best)):
                    best[word] = max(best[word], similarity[tag, word])
        if sums[2, image]:
            total = 0.0
            for word in range(len(best)):
                total += word_weights[word] * best[word]
            sums[0, image] = total
    return sums


class TagScorer:
    """Scores stemmed tag sets against concepts. Tags that the corpus lacks are dropped."""

    def __init__(self, tags: WordSets, corpus: WordSets) -> None:
        self.corpus = corpus
        columns = np.array([corpus.position.get(stem, -1) for stem in tags.vocabulary], np.int64)
        self._tags = WordSets(
            [tags.vocabulary[j] for j in np.flatnonzero(columns >= 0)], tags.matrix[:, columns >= 0]
        )
        self._columns = columns[columns >= 0]
        self._is_content = np.array([not is_stop(stem) for stem in self._tags.vocabulary], bool)

    def scores(self, concept: ConceptWords, metric: str, equation: int = 17) -> np.ndarray:
        """Each image's relevance by equation 17, or by the older equation 14. With no tag it is 0."""
        if not concept.words:
            return np.zeros(len(self._tags))
        to_tags, to_terms = self._similarities(concept, metric)
        counted = self._is_content.copy()
        counted[[self._tags.position[term] for term in concept.terms if term in self._tags.position]] = True
        n_words = len(concept.words)
        word_weights = to_terms.max(axis=0) if equation == 17 else np.ones(n_words)  # equation 15
        tag_values = to_tags.max(axis=1) * word_weights[to_tags.argmax(axis=1)]  # equation 16
        indptr, indices = (
            part.astype(np.int32, copy=False)
            for part in (self._tags.matrix.indptr, self._tags.matrix.indices)
        )
        over_words, over_tags, n_tags = _sum_matches(
            indptr, indices, counted, to_tags, word_weights, tag_values
        )
        if equation == 17:
            return (over_words + over_tags) / (n_words + n_tags)
        return over_words / n_words + over_tags / np.maximum(n_tags, 1)

    def _similarities(self, concept: ConceptWords, metric: str) -> tuple[np.ndarray, np.ndarray]:
        """r(t, w) for the tags, (tags, W), and for the terms, (T_c, W)."""
        corpus = self.corpus
        words = [corpus.position[word] for word in concept.words]
        others = np.concatenate([self._columns, [corpus.position[term] for term in concept.terms]])
        together = np.empty((len(others), len(words)))
        for column, word in enumerate(words):
            texts = corpus.by_word[[word]].indices
            together[:, column] = np.bincount(corpus.matrix[texts].indices, minlength=len(corpus.counts))[
                others
            ]
        counts = corpus.counts.astype(float)
        similarity = SIMILARITIES[metric](len(corpus), counts[words], counts[others, None], together)
        return similarity[: len(self._columns)], similarity[len(self._columns) :]
