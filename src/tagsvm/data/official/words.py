"""Tags, one a line. A `dict` would take most of the time to read the 15 million, so compiled code does it."""

from collections.abc import Iterable

import numpy as np

from tagsvm.data.official.members import decoded
from tagsvm.method.svm.compiling import compiled
from tagsvm.method.wordsets import WordSets

FIRST_TABLE_SIZE = 1 << 20  # a power of two; each data set has about half as many distinct tags
_LINE_FEED = ord("\n")
_FNV_START = np.uint32(0x811C9DC5)  # the hash function is FNV-1a
_FNV_PRIME = np.uint32(0x01000193)


def word_sets(texts: Iterable[bytes]) -> WordSets:
    """For each text, the set of its lines. Only the distinct lines are ever decoded."""
    whole = bytearray()
    ends = [0]
    for text in texts:
        whole += text
        whole += b"\n"
        ends.append(len(whole))
    characters = np.frombuffer(whole, np.uint8)
    line_ends = np.flatnonzero(characters == _LINE_FEED)
    numbers = np.empty(len(line_ends), np.int32)
    distinct = np.empty_like(characters)
    size = FIRST_TABLE_SIZE
    while (
        length := _number_lines(characters, line_ends, np.zeros((size, 3), np.uint32), numbers, distinct)
    ) < 0:
        size *= 4
    lines = decoded(distinct[:length].tobytes()).split("\n")
    words = [line.removeprefix("\ufeff").strip() for line in lines]
    return WordSets.from_indices(words, numbers, np.searchsorted(line_ends, ends))


@compiled
def _number_lines(
    text: np.ndarray, line_ends: np.ndarray, table: np.ndarray, numbers: np.ndarray, distinct: np.ndarray
) -> int:
    """Number the lines as they first appear, and copy each new one to `distinct`.

    Returns the bytes copied, or -1 if the hash table is too small. A row of the table holds a line's hash,
    its number plus one, and where it starts in `distinct`.
    """
    count = length = start = 0
    for line in range(len(line_ends)):
        stop = line_ends[line] + 1
        key = _FNV_START
        for at in range(start, stop):
            key = np.uint32((key ^ text[at]) * _FNV_PRIME)
        slot = np.int64(key) & (len(table) - 1)
        while table[slot, 1]:
            if table[slot, 0] == key:
                shift = np.int64(table[slot, 2]) - start
                at = start
                while at < stop and text[at] == distinct[at + shift]:
                    at += 1
                if at == stop:
                    break
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot, 1]:
            count += 1
            if 4 * count > 3 * len(table):
                return -1
            table[slot, 0] = key
            table[slot, 1] = count
            table[slot, 2] = length
            for at in range(start, stop):
                distinct[length] = text[at]
                length += 1
        numbers[line] = table[slot, 1] - 1
        start = stop
    return length
