"""Relevance of an image's tags to a concept (section 3.2, equations 13 to 17)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tagsvm.method.registry import Method
from tagsvm.method.similarity import SIMILARITIES
from tagsvm.method.svm.compiling import compiled
from tagsvm.method.svm.lanes import SHORT_BYTES, aligned, larger, load_short, round_up, short_count, store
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
def _sum_over_images(
    indptr: np.ndarray, indices: np.ndarray, by_tag: np.ndarray, similarity: np.ndarray, closeness: np.ndarray
) -> np.ndarray:
    n_words, width = len(closeness), similarity.shape[1]
    scores, best = np.zeros((2, len(indptr) - 1)), np.empty(width)
    for image in range(len(indptr) - 1):
        places = range(indptr[image], indptr[image + 1])
        n_tags = over_tags = over_words = weighted = 0.0
        for place in places:
            tag = indices[place]
            n_tags += by_tag[tag, 0]
            over_tags += by_tag[tag, 1]
            weighted += by_tag[tag, 2]
        if not n_tags:
            continue
        for first in range(0, width, short_count(best)):
            highest = load_short(similarity, indices[indptr[image]] * width + first)
            for place in places:
                values = load_short(similarity, indices[place] * width + first)
                highest = larger(values, highest)  # equation 13
            store(best, first, highest)
        for word in range(n_words):
            over_words += best[word]
            weighted += best[word] * closeness[word]  # equation 15
        scores[0, image] = weighted / (n_words + n_tags)
        scores[1, image] = over_words / n_words + over_tags / n_tags
    return scores


def _equations(tags: WordSets, counted: np.ndarray, to_tags: np.ndarray, to_terms: np.ndarray) -> np.ndarray:
    """Equations 17 and 14, (2, images), from r(t, w) for the tags (tags, W) and the terms (T_c, W)."""
    closeness = to_terms.max(axis=0)  # R(w, T_c)
    nearest = to_tags.argmax(axis=1)  # w*
    highest = np.where(counted, to_tags[np.arange(len(nearest)), nearest], 0)
    by_tag = np.column_stack([counted, highest, highest * closeness[nearest]])  # equation 16
    # In whole vectors. A tag that does not count is never the best.
    padded = aligned((len(counted), round_up(len(closeness), SHORT_BYTES // 8)), np.float64)
    padded[:] = -np.inf
    padded[counted, : len(closeness)] = to_tags[counted]
    # Unsigned indices spare Numba its test for negative ones.
    indptr, indices = (part.astype(np.uint32) for part in (tags.matrix.indptr, tags.matrix.indices))
    return _sum_over_images(indptr, indices, by_tag, padded, closeness)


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
