"""Tags from texts that hold one a line."""

from collections.abc import Iterable

import numpy as np

from tagsvm.data.official.members import decoded
from tagsvm.method.wordsets import WordSets

FIRST_TABLE_SIZE = 1 << 20  # a power of two; each data set has about half as many distinct tags


def word_sets(texts: Iterable[bytes]) -> WordSets:
    """For each text, the set of its lines. Only the distinct lines are ever decoded."""
    distinct, numbers, starts = _numbered_lines(texts)
    words = [line.removeprefix("\ufeff").strip() for line in decoded(distinct).split("\n")]
    return WordSets.from_indices(words, numbers, starts)


def _numbered_lines(texts: Iterable[bytes]) -> tuple[bytes, np.ndarray, np.ndarray]:
    """The distinct lines as one text, each line's number among them, and the line where each text starts."""
    from tagsvm.data.official.distinct_lines import hash_lines, number_lines  # Numba is slow to import

    whole = bytearray()
    ends = [0]
    for text in texts:
        whole += text
        whole += b"\n"
        ends.append(len(whole))
    characters = np.frombuffer(whole, np.uint8)
    line_ends = np.empty(whole.count(b"\n"), np.int64)
    keys = np.empty(len(line_ends), np.uint32)
    hash_lines(characters, line_ends, keys)
    numbers = np.empty(len(line_ends), np.int32)
    distinct = np.empty_like(characters)
    table = np.zeros((FIRST_TABLE_SIZE, 3), np.uint32)
    while (length := number_lines(characters, line_ends, keys, table, numbers, distinct)) < 0:
        table = np.zeros((4 * len(table), 3), np.uint32)
    return distinct[:length].tobytes(), numbers, np.searchsorted(line_ends, ends)
