"""Numbering a text's distinct lines. A `dict` would take most of the time to read 15 million tags."""

import numpy as np

from tagsvm.method.svm.compiling import compiled

_FNV_START = np.uint32(0x811C9DC5)  # the hash function is FNV-1a
_FNV_PRIME = np.uint32(0x01000193)
_LINE_FEED = ord("\n")
_LINES_AHEAD = 128


@compiled
def hash_lines(text: np.ndarray, line_ends: np.ndarray, keys: np.ndarray) -> None:
    """Each line's hash, and the position of its line feed. The text must end with one."""
    line = np.uint64(0)
    key = _FNV_START
    for at in range(len(text)):
        key = np.uint32((key ^ text[at]) * _FNV_PRIME)
        # Storing at every character is quicker than a branch at the line's end.
        keys[line] = key
        line_ends[line] = at
        is_end = text[at] == _LINE_FEED
        line += np.uint64(is_end)
        key = _FNV_START if is_end else key


@compiled
def number_lines(
    text: np.ndarray,
    line_ends: np.ndarray,
    keys: np.ndarray,
    table: np.ndarray,
    numbers: np.ndarray,
    distinct: np.ndarray,
) -> int:
    """Number the lines as they first appear, and copy each new one to `distinct`.

    Returns the bytes copied, or -1 if the hash table is too small. A row of the table holds a line's hash,
    its number plus one, and where it starts in `distinct`.
    """
    count = length = start = 0
    for line in range(len(line_ends)):
        if line % _LINES_AHEAD == 0:
            # This only fills the cache: loads that are asked for together wait for memory together.
            for ahead in range(line, min(line + _LINES_AHEAD, len(line_ends))):
                numbers[ahead] = distinct[table[np.int64(keys[ahead]) & (len(table) - 1), 2]]
        stop = line_ends[line] + 1
        key = keys[line]
        slot = np.int64(key) & (len(table) - 1)
        while table[slot, 1]:
            if table[slot, 0] == key:
                shift = np.int64(table[slot, 2]) - start
                at = start
                while at < stop and text[np.uint64(at)] == distinct[np.uint64(at + shift)]:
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
