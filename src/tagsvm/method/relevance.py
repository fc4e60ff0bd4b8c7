"""Relevance of an image's tags to a concept (section 3.2, equations 13 to 17)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tagsvm.method.registry import Method
from tagsvm.method.similarity import SIMILARITIES
from tagsvm.method.svm.compiling import compiled
from tagsvm.method.svm.lanes import (
    SHORT_BYTES,
    aligned,
    item,
    keep_rolled,
    larger,
    load_short,
    round_up,
    short_count,
    store,
)
from tagsvm.method.text import is_stop, stem_words, term_stems
from tagsvm.method.wordsets import WordSets


@dataclass(frozen=True)
class ConceptWords:
    """The paper's T_c and W, as sorted stems. W includes T_c."""

    terms: list[str]
    words: list[str]
    unknown: tuple[str, ...] = ()
    """The stems of the name that the corpus lacks. It holds all the others."""


def concept_words(
    terms: Sequence[str], synonyms: Iterable[str], corpus: WordSets, pool: WordSets | None = None
) -> ConceptWords:
    """Table I: the terms and their WordNet synonyms, stemmed, as far as the corpus holds them.

    The name stays in any case if it is a tag in the `pool`. With no term left, W is empty.
    """
    tagged = [stem for stem in term_stems(terms[:1]) if pool is not None and stem in pool.position]
    unknown = tuple(stem for stem in tagged if stem not in corpus.position)
    kept = [stem for stem in term_stems(terms) if stem in corpus.position or stem in unknown]
    added = {stem for stem in stem_words(list(synonyms)) if stem in corpus.position and not is_stop(stem)}
    return ConceptWords(kept, sorted({*kept, *added}) if kept else [], unknown)


@compiled
def _score_images(
    indptr: np.ndarray, indices: np.ndarray, table: np.ndarray, closeness: np.ndarray
) -> np.ndarray:
    """A tag's row of `table` holds r(t, w) for each word, then three numbers to sum over an image's tags."""
    n_words, width = len(closeness), table.shape[1]
    scores = np.zeros((2, len(indptr) - 1))
    best, sums = np.empty(width), np.empty(width)
    for image in range(len(indptr) - 1):
        start, stop = indptr[image], indptr[image + 1]
        if start == stop:
            continue
        for column in range(0, width, short_count(table)):
            highest = total = load_short(table, indices[start] * width + column)
            for place in range(start + 1, stop):
                keep_rolled()
                values = load_short(table, item(indices, place) * width + column)
                highest = larger(values, highest)  # equation 13
                total = total + values
            store(best, column, highest)
            store(sums, column, total)
        n_tags, over_tags, weighted = sums[n_words], sums[n_words + 1], sums[n_words + 2]
        if n_tags:
            over_words = 0.0
            for word in range(n_words):
                over_words += best[word]
                weighted += best[word] * closeness[word]  # equation 15
            scores[0, image] = weighted / (n_words + n_tags)
            scores[1, image] = over_words / n_words + over_tags / n_tags
    return scores


def _equations(tags: WordSets, counted: np.ndarray, to_tags: np.ndarray, to_terms: np.ndarray) -> np.ndarray:
    """Equations 17 and 14, (2, images), from r(t, w) for the tags (tags, W) and the terms (T_c, W)."""
    n_tags, n_words = to_tags.shape
    closeness = to_terms.max(axis=0)  # R(w, T_c)
    nearest = to_tags.argmax(axis=1)  # w*
    highest = to_tags[np.arange(n_tags), nearest]
    table = aligned((n_tags, round_up(n_words + 3, SHORT_BYTES // 8)), np.float64)
    table[:, :n_words] = to_tags
    table[:, n_words:] = 1
    table[:, n_words + 1] = highest
    table[:, n_words + 2] = highest * closeness[nearest]  # equation 16
    table[~counted, :n_words] = -np.inf
    table[~counted, n_words:] = 0
    return _score_images(tags.matrix.indptr, tags.matrix.indices, table, closeness)


class TagScorer:
    """Scores stemmed tag sets against concepts. Tags that the corpus lacks are dropped."""

    def __init__(self, tags: WordSets, corpus: WordSets) -> None:
        self.corpus = corpus
        self._all_tags = tags
        self._known_tags = self._only(())

    def _only(self, unknown: tuple[str, ...]) -> tuple[WordSets, np.ndarray, np.ndarray]:
        """The tags that count, their columns in the corpus, and a mask of those that are no stop words."""
        tags, position = self._all_tags, self.corpus.position
        kept = [column for column, stem in enumerate(tags.vocabulary) if stem in position or stem in unknown]
        stems = [tags.vocabulary[column] for column in kept]
        is_content = np.array([not is_stop(stem) for stem in stems], bool)
        return WordSets(stems, tags.matrix[:, kept]), self._columns(stems), is_content

    def _columns(self, stems: Sequence[str]) -> np.ndarray:
        """-1 for a stem that the corpus lacks."""
        return np.array([self.corpus.position.get(stem, -1) for stem in stems], np.int64)

    def scores(self, concept: ConceptWords, metric: str | Method) -> np.ndarray:
        """Each image's relevance by equation 17, or by a tag scorer. With no tag it is 0."""
        return next(self.compare(concept, [metric]))[0]

    def compare(self, concept: ConceptWords, metrics: Iterable[str | Method]) -> Iterator[np.ndarray]:
        """For each metric, the relevance by equation 17 and by the older equation 14: (2, images).

        A tag scorer takes the place of the whole equation, so its second row is NaN.
        """
        if not concept.words:
            yield from (np.zeros((2, len(self._all_tags))) for _ in metrics)
            return
        tags, tag_columns, is_content = self._only(concept.unknown) if concept.unknown else self._known_tags
        counted = is_content.copy()
        counted[[tags.position[term] for term in concept.terms if term in tags.position]] = True
        others = np.concatenate([tag_columns, self._columns(concept.terms)])
        words = self._columns(concept.words)
        counts = self._counts(others, words)
        for metric in metrics:
            method = SIMILARITIES[metric] if isinstance(metric, str) else metric
            if method.role == "tag_scorer":
                scores = method.numbers((len(tags),), self._all_tags, concept, self.corpus)
                yield np.stack([scores, np.full(len(tags), np.nan)])
                continue
            similarity = method.numbers(counts[2].shape, len(self.corpus), *counts)
            if concept.unknown:
                self._match_unknown(similarity, method, others < 0, words < 0)
            yield _equations(tags, counted, *np.split(similarity, [len(counted)]))

    def _counts(self, others: np.ndarray, words: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """N₁, N₂ and N₁,₂ of these columns, which broadcast to (others, words)."""
        corpus = self.corpus
        together = np.empty((len(others), len(words)))
        for place, word in enumerate(words):
            beside = corpus.matrix[corpus.by_word[[word]].indices].indices
            together[:, place] = np.bincount(beside, minlength=len(corpus.counts))[others]
        counts = corpus.counts.astype(float)
        return counts[words], counts[others, None], together

    def _match_unknown(
        self, similarity: np.ndarray, method: Method, rows: np.ndarray, columns: np.ndarray
    ) -> None:
        """A name that the corpus lacks matches itself as strongly as any word does, and nothing else."""
        counts = np.unique(self.corpus.counts).astype(float)
        similarity[rows] = 0
        similarity[:, columns] = 0
        similarity[np.ix_(rows, columns)] = np.max(method(len(self.corpus), counts, counts, counts))
