"""Numbering a text's distinct lines. A `dict` would take most of the time to read 15 million tags."""

import numpy as np

from tagsvm.method.svm.compiling import compiled

_FNV_START = np.uint32(0x811C9DC5)  # the hash function is FNV-1a
_FNV_PRIME = np.uint32(0x01000193)


@compiled
def number_lines(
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
