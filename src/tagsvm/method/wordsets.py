"""One set of words per image or text, held as a sparse matrix."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy  # which loads scipy.sparse at its first use; many jobs have none


@dataclass(frozen=True)
class WordSets:
    """`matrix[i, j]` is true when set i holds `vocabulary[j]`. The vocabulary is sorted."""

    vocabulary: list[str]
    matrix: "scipy.sparse.csr_array"

    @classmethod
    def from_indices(cls, words: Sequence[str], indices: np.ndarray, indptr: np.ndarray) -> Self:
        """Set i is `words[indices[indptr[i]:indptr[i + 1]]]`. Repeats merge; empty words drop out."""
        vocabulary = sorted(set(words) - {""})
        position = {word: j for j, word in enumerate(vocabulary)}
        columns = np.fromiter((position.get(word, -1) for word in words), np.int32, len(words))[indices]
        kept = columns >= 0
        starts = np.concatenate([[0], np.cumsum(kept)])[indptr].astype(np.int32)
        matrix = scipy.sparse.csr_array(
            (np.ones(starts[-1], bool), columns[kept], starts), shape=(len(starts) - 1, len(vocabulary))
        )
        matrix.sum_duplicates()
        return cls(vocabulary, matrix)

    @classmethod
    def from_lists(cls, lists: Iterable[Iterable[str]]) -> Self:
        """Read the lists one at a time, keeping each distinct word once."""
        position: defaultdict[str, int] = defaultdict(lambda: len(position))
        indices, indptr = array("i"), array("q", [0])
        for words in lists:
            indices.extend(map(position.__getitem__, words))
            indptr.append(len(indices))
        return cls.from_indices(list(position), np.asarray(indices), np.asarray(indptr))

    def __len__(self) -> int:
        return self.matrix.shape[0]

    @cached_property
    def position(self) -> dict[str, int]:
        """Each word's column."""
        return {word: j for j, word in enumerate(self.vocabulary)}

    @cached_property
    def by_word(self) -> "scipy.sparse.csr_array":
        """The transposed matrix: (words, sets)."""
        return self.matrix.T.tocsr()

    @cached_property
    def counts(self) -> np.ndarray:
        """How many sets hold each word."""
        return np.bincount(self.matrix.indices, minlength=len(self.vocabulary))

    def words(self, row: int) -> list[str]:
        """The words of one set."""
        start, stop = self.matrix.indptr[row : row + 2]
        return [self.vocabulary[j] for j in self.matrix.indices[start:stop]]

    def holding(self, words: Iterable[str]) -> np.ndarray:
        """A mask of the sets that hold any of the words."""
        mask = np.zeros(len(self), bool)
        mask[self.by_word[[self.position[word] for word in words if word in self.position]].indices] = True
        return mask

    def rename(self, new_names: Callable[[list[str]], Sequence[str]]) -> Self:
        """Map the vocabulary word for word. Words that become equal merge; those that become "" drop out."""
        return self.from_indices(new_names(self.vocabulary), self.matrix.indices, self.matrix.indptr)

    def take(self, rows: np.ndarray) -> Self:
        """The sets at these rows (indices or a mask), with no trace of the others in the vocabulary."""
        matrix = self.matrix[rows]
        used = np.bincount(matrix.indices, minlength=len(self.vocabulary)) > 0
        return type(self)([self.vocabulary[j] for j in np.flatnonzero(used)], matrix[:, used])
