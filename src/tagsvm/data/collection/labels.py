"""The column `labels` of images.csv: which concepts a cell names, and whether the column is finished."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from tagsvm.data.collection.concepts import NOT_LABELLED
from tagsvm.method.matching import spelling_key
from tagsvm.method.text import stem_words
from tagsvm.method.wordsets import WordSets

# The tag ratio says how often rows have a label's name as a tag, relative to the labelled rows. In fully
# labelled samples of MIRFLICKR it is 0.3 for the empty rows, which hold a fifth of the rows so tagged.
HIGH_TAG_RATIO = 0.4
LOW_TAG_RATIO = 0.2  # suffices for a long run, or if the empty rows hold `HIGH_SHARE` of those so tagged
HIGH_SHARE = 0.3
MIN_TAGGED_ROWS = 5
CHANCE_OF_RUN = 1e-6

Reading = tuple[str, ...]


class AmbiguousLabel(ValueError):
    """A cell that can be read in two ways."""

    def __init__(self, text: str, readings: Sequence[Reading]) -> None:
        choices = " or ".join(repr(", ".join(reading)) for reading in readings)
        super().__init__(f"the labels '{text}' can mean {choices}")


class LabelReader:
    """Splits cells into labels. A label that names a concept comes back as that name, in folded case."""

    def __init__(self, concepts: Sequence[str]) -> None:
        self.concepts = sorted({concept.casefold() for concept in concepts})
        self._by_words: defaultdict[Reading, list[str]] = defaultdict(list)
        self._by_key: defaultdict[str, list[str]] = defaultdict(list)
        for concept in self.concepts:
            self._by_words[_parts(concept)].append(concept)
            self._by_key[spelling_key(concept)].append(concept)
        self._longest = max(map(len, self._by_words), default=1)
        self.read = cache(self._read)

    def _read(self, cell: str) -> Reading:
        """The labels of a cell. Raises `AmbiguousLabel`."""
        text = " ".join(cell.casefold().split())
        if text in NOT_LABELLED and text not in self.concepts:
            return ()
        for concept in self.concepts:
            if re.search("[,;|]", concept):  # such as "Smith, John"
                whole = rf"(?<![^\s,;|]){re.escape(concept)}(?![^\s,;|])"
                text = re.sub(whole, re.sub(r"[,;|\s\\]+", "_", concept), text)
        phrases = [phrase.strip() for phrase in re.split("[,;|]", text)]
        labels: list[str] = []
        for phrase in phrases:
            is_set_apart = len(phrases) > 1 and phrase in self.concepts
            labels += [phrase] if is_set_apart else self._split(phrase)
        return tuple(labels)

    def _split(self, phrase: str) -> Reading:
        """The reading with the fewest words that name no concept, and then the fewest respelt names."""
        words = phrase.split()
        best: list[list[tuple[tuple[int, int], Reading]]] = [[((0, 0), ())]]  # of the first 0, 1, ... words
        for stop in range(1, len(words) + 1):
            options = [
                ((unknown + more_unknown, respelt + more_respelt), (*reading, label))
                for start in range(max(0, stop - self._longest), stop)
                for label, more_unknown, more_respelt in self._meanings(words[start:stop])
                for (unknown, respelt), reading in best[start]
            ]
            lowest = min(cost for cost, _ in options)
            best.append([option for option in options if option[0] == lowest][:2])
        readings = [reading for _, reading in best[-1]]
        if len(readings) > 1:
            raise AmbiguousLabel(phrase, readings)
        return readings[0]

    def _meanings(self, words: list[str]) -> list[tuple[str, int, int]]:
        """Each label that these words can be as a whole; 1 if it is unknown; 1 if it is respelt."""
        text = " ".join(words)
        if text in self.concepts:
            return [(text, 0, 0)]
        if concepts := self._by_words.get(_parts(text)):
            return [(concept, 0, 1) for concept in concepts]
        if len(words) > 1:
            return []
        return [(concept, 0, 1) for concept in self._by_key.get(spelling_key(text), [])] or [(text, 1, 0)]


def _parts(name: str) -> Reading:
    """The words of a name, however they are joined."""
    return tuple(map(spelling_key, re.split(r"(?<=\S)[\s_-]+(?=\S)", name)))


def looks_unfinished(is_empty: np.ndarray, tags: WordSets, labels: WordSets) -> bool:
    """Whether a split's empty cells are work not yet done, rather than photos of none of the concepts."""
    if not is_empty.any():
        return False
    is_named = tags.rename(stem_words).holding(stem_words(labels.vocabulary))
    run = _improbable_run(is_empty)
    if is_named.sum() < MIN_TAGGED_ROWS:  # the tags cannot tell
        return len(run) > 0
    rate = (is_named[~is_empty].sum() + 1) / (np.sum(~is_empty) + 2)
    # Sorting by the labels makes a run too, but one of all the empty cells.
    if 0 < len(run) < is_empty.sum() and is_named[run].sum() > LOW_TAG_RATIO * rate * len(run):
        return True
    if_labelled = rate * is_empty.sum()
    limit = np.clip(HIGH_SHARE * is_named.sum(), LOW_TAG_RATIO * if_labelled, HIGH_TAG_RATIO * if_labelled)
    return bool(is_named[is_empty].sum() > limit + 2 * np.sqrt(limit))  # beyond chance


def _improbable_run(is_empty: np.ndarray) -> np.ndarray:
    """The rows of the longest run of empty cells, or none if the other rows explain it as chance."""
    edges = np.flatnonzero(np.diff(is_empty, prepend=False, append=False)).reshape(-1, 2)
    run = np.arange(*edges[np.diff(edges).argmax()])
    share_elsewhere = (is_empty.sum() - len(run) + 1) / (len(is_empty) - len(run) + 2)
    return run if len(is_empty) * share_elsewhere ** len(run) < CHANCE_OF_RUN else run[:0]
