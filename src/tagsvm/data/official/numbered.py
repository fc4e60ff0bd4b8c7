"""MIR FLICKR's zips of a million files, 0.txt to 999999.txt, read in the order of their numbers.

`zipfile` makes an object for each member and a stream for each read, which takes many times as long as the
unpacking. So an ordinary zip is read directly, and `zipfile` takes over at the first doubt. The record
layouts are those of PKWARE's APPNOTE.TXT, section 4.3.
"""

import logging
import mmap
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tagsvm.data.official.faults import REPLACE, check_count
from tagsvm.data.official.zips import base_name, directory_span, mapped, open_zip
from tagsvm.errors import InputError

BLOCK_FILES = 2048
_NAME = re.compile(r"([0-9]+)\.txt", re.IGNORECASE)
_MOST_DIGITS = 9
_ENTRY = np.dtype(
    {
        "names": [
            "flags",
            "method",
            "crc",
            "packed_size",
            "name_size",
            "extra_size",
            "comment_size",
            "offset",
        ],
        "formats": ["<u2", "<u2", "<u4", "<u4", "<u2", "<u2", "<u2", "<u4"],
        "offsets": [8, 10, 16, 20, 28, 30, 32, 42],
    }
)
_LOCAL = np.dtype({"names": ["name_size", "extra_size"], "formats": ["<u2", "<u2"], "offsets": [26, 28]})
_ENTRY_SIGNATURE = int.from_bytes(b"PK\1\2", "little")
_SUFFIX = int.from_bytes(b".txt", "little")
_SEE_ZIP64 = 0xFFFFFFFF
_ENCRYPTED = 1

logger = logging.getLogger(__name__)


class _Unusual(Exception):
    """Only `zipfile` can say what this zip holds, or what is wrong with it."""


def numbered_files(path: Path, count: int) -> Iterator[list[bytes]]:
    """The content of 0.txt, 1.txt and so on, in blocks. Each has passed its CRC."""
    done = 0
    try:
        for block in _read_directly(path, count):
            yield block
            done += len(block)
    except (_Unusual, zlib.error) as reason:
        logger.info("%s is read the slow way: %s.", path.name, reason)
        yield from _read_with_zipfile(path, count, done)


def _read_with_zipfile(path: Path, count: int, first: int) -> Iterator[list[bytes]]:
    with open_zip(path) as archive:
        numbered = [
            (int(match[1]), entry)
            for entry in archive.infolist()
            if (match := _NAME.fullmatch(base_name(entry.filename)))
        ]
        check_count(path, "images", len(numbered), count)
        entries = dict(numbered)
        for number in range(count):
            if number not in entries:
                raise InputError(f"{path} lacks {number}.txt: images are numbered from 0. {REPLACE}")
        for start in range(first, count, BLOCK_FILES):
            yield [archive.read(entries[number]) for number in range(start, min(start + BLOCK_FILES, count))]


def _read_directly(path: Path, count: int) -> Iterator[list[bytes]]:
    with mapped(path) as data:
        entries = _numbered_entries(data, count)
        starts = _content_starts(path, entries["offset"].astype(np.int64))
        for first in range(0, count, BLOCK_FILES):
            yield _unpack(data, entries[first : first + BLOCK_FILES], starts[first : first + BLOCK_FILES])


def _unpack(data: mmap.mmap | bytes, entries: np.ndarray, starts: np.ndarray) -> list[bytes]:
    stops = starts + entries["packed_size"]
    files = [
        zlib.decompress(data[start:stop], -zlib.MAX_WBITS) if method else data[start:stop]
        for start, stop, method in zip(
            starts.tolist(), stops.tolist(), entries["method"].tolist(), strict=True
        )
    ]
    if list(map(zlib.crc32, files)) != entries["crc"].tolist():
        raise _Unusual("a member fails its CRC")
    return files


def _numbered_entries(data: mmap.mmap | bytes, count: int) -> np.ndarray:
    """The directory's entries of the numbered files, in the order of their numbers."""
    span = directory_span(data)
    if span is None or span[1] - span[0] < _ENTRY.itemsize:
        raise _Unusual("its end is unusual")
    directory = np.frombuffer(data[slice(*span)], np.uint8)
    # Entries are found by their signature. One that occurs by chance has no entry ending just before it.
    starts = np.flatnonzero(directory[: -_ENTRY.itemsize] == ord("P"))
    starts = starts[_records(directory, starts, np.dtype("<u4")) == _ENTRY_SIGNATURE]
    entries = _records(directory, starts, _ENTRY)
    name_stops = starts + _ENTRY.itemsize + entries["name_size"]
    stops = name_stops + entries["extra_size"] + entries["comment_size"]
    is_real = np.isin(starts, np.append(0, stops), kind="table")
    if not np.array_equal(np.append(starts[is_real], len(directory)), np.append(0, stops[is_real])):
        raise _Unusual("its directory is unusual")
    numbers = _numbers(directory, name_stops[is_real], entries["name_size"][is_real])
    order = np.argsort(numbers)[np.count_nonzero(numbers < 0) :]
    if not np.array_equal(numbers[order], np.arange(count)):
        raise _Unusual("its files are not those expected")
    entries = _records(directory, starts[is_real][order], _ENTRY)
    is_usual = np.isin(entries["method"], (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
    is_usual &= (entries["flags"] & _ENCRYPTED == 0) & (entries["packed_size"] != _SEE_ZIP64)
    if not is_usual.all() or entries["offset"].max() > span[0]:
        raise _Unusual("its members are packed in an unusual way")
    return entries


def _numbers(directory: np.ndarray, name_stops: np.ndarray, name_sizes: np.ndarray) -> np.ndarray:
    """The n of each name that is <n>.txt, in any folder, and -1 for the others."""
    suffix_starts = name_stops - len(".txt")
    numbers = np.zeros(len(name_stops), np.int64)
    is_numbered = np.zeros(len(name_stops), bool)
    in_digits = _records(directory, suffix_starts, np.dtype("<u4")) == _SUFFIX
    for place in range(_MOST_DIGITS):
        is_in_name = name_sizes > len(".txt") + place
        character = np.where(is_in_name, directory[suffix_starts - 1 - place], ord("/")).astype(np.int64)
        if place:
            is_numbered |= in_digits & (character == ord("/"))
        in_digits &= (character >= ord("0")) & (character <= ord("9"))
        numbers += in_digits * (character - ord("0")) * 10**place
    return np.where(is_numbered, numbers, -1)


def _content_starts(path: Path, offsets: np.ndarray) -> np.ndarray:
    """Each member's content follows its local header, whose length may differ from that of its entry."""
    headers = _records(np.memmap(path, mode="r"), offsets, _LOCAL)
    return offsets + _LOCAL.itemsize + headers["name_size"] + headers["extra_size"]


def _records(data: np.ndarray, starts: np.ndarray, layout: np.dtype) -> np.ndarray:
    """The records that start at these positions of the bytes."""
    overlapping = np.ndarray(len(data) - layout.itemsize + 1, f"V{layout.itemsize}", data, strides=1)
    return overlapping[starts].view(layout)
