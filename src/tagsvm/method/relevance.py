"""Relevance of an image's tags to a concept (section 3.2, equations 13 to 17)."""

from collections.abc import Iterable, Iterator, Sequence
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
def _equations(
    indptr: np.ndarray,
    indices: np.ndarray,
    counted: np.ndarray,
    similarity: np.ndarray,
    nearest: np.ndarray,
    closeness: np.ndarray,
) -> np.ndarray:
    """Equations 17 and 14, (2, images), from r(t, w) (tags, W), each tag's w*, and each word's R(w, T_c)."""
    n_words = len(closeness)
    scores, best = np.zeros((2, len(indptr) - 1)), np.empty(n_words)
    for image in range(len(indptr) - 1):
        n_tags, weighted, over_tags, over_words = 0, 0.0, 0.0, 0.0
        best[:] = -np.inf
        for place in range(indptr[image], indptr[image + 1]):
            tag = indices[place]
            if counted[tag]:
                n_tags += 1
                over_tags += similarity[tag, nearest[tag]]
                weighted += similarity[tag, nearest[tag]] * closeness[nearest[tag]]  # equation 16
                for word in range(n_words):
                    value = similarity[tag, word]
                    best[word] = value if value > best[word] else best[word]  # equation 13
        if n_tags:
            for word in range(n_words):
                over_words += best[word]
                weighted += best[word] * closeness[word]  # equation 15
            scores[0, image] = weighted / (n_words + n_tags)
            scores[1, image] = over_words / n_words + over_tags / n_tags
    return scores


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

    def scores(self, concept: ConceptWords, metric: str) -> np.ndarray:
        """Each image's relevance by equation 17. With no tag it is 0."""
        return next(self.compare(concept, [metric]))[0]

    def compare(self, concept: ConceptWords, metrics: Iterable[str]) -> Iterator[np.ndarray]:
        """For each metric, the relevance by equation 17 and by the older equation 14: (2, images)."""
        if not concept.words:
            yield from (np.zeros((2, len(self._tags))) for _ in metrics)
            return
        counts, position, matrix = self._counts(concept), self._tags.position, self._tags.matrix
        counted = self._is_content.copy()
        counted[[position[term] for term in concept.terms if term in position]] = True
        indptr, indices = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
        for metric in metrics:
            to_tags, to_terms = np.split(SIMILARITIES[metric](len(self.corpus), *counts), [len(counted)])
            yield _equations(indptr, indices, counted, to_tags, to_tags.argmax(axis=1), to_terms.max(axis=0))

    def _counts(self, concept: ConceptWords) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """N₁, N₂ and N₁,₂, which broadcast to (tags and then T_c, W)."""
        corpus = self.corpus
        words = [corpus.position[word] for word in concept.words]
        others = np.concatenate([self._columns, [corpus.position[term] for term in concept.terms]])
        together = np.empty((len(others), len(words)))
        for column, word in enumerate(words):
            beside = corpus.matrix[corpus.by_word[[word]].indices].indices
            together[:, column] = np.bincount(beside, minlength=len(corpus.counts))[others]
        counts = corpus.counts.astype(float)
        return counts[words], counts[others, None], together
