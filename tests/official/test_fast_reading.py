"""The fast ways to read zips, numbers and tags, against `zipfile`, `float` and `set`."""

import random
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsvm.data.official import numbered, words
from tagsvm.data.official.numbers import parse_rows
from tagsvm.errors import InputError
from tests.official.miniature import word_lists, zipped

CONTENTS = [b"", b"one" * 50, bytes(range(256)), *(b"%d" % number for number in range(3, 12))]
MEMBERS = {
    "tags/": b"",
    "__MACOSX/tags/._1.txt": b"clutter",
    "tags/a1.txt": b"clutter",
    "tags/.txt": b"clutter",
    "a name like an entry's PK\1\2.txt": b"clutter",
    "2.txt": CONTENTS[2],
    **{f"tags/é/{number}.txt": CONTENTS[number] for number in (11, 1, 0, *range(3, 11))},
}


def read_all(path):
    return [file for block in numbered.numbered_files(path, len(CONTENTS)) for file in block]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.zip"


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("count_limit", [3, zipfile.ZIP_FILECOUNT_LIMIT])
def test_an_ordinary_zip_is_read_without_zipfile(path, monkeypatch, method, count_limit):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", count_limit)
    path.write_bytes(zipped(MEMBERS, method))
    monkeypatch.delattr(zipfile, "ZipFile")
    assert read_all(path) == CONTENTS


@pytest.mark.parametrize("oddity", ["bzip2", "comment", "prefix", "zip64", "backslashes", "wrapped count"])
def test_any_zip_that_zipfile_reads_is_read(path, monkeypatch, oddity):
    if oddity == "zip64":
        monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 300)
    data = zipped(MEMBERS, zipfile.ZIP_BZIP2 if oddity == "bzip2" else zipfile.ZIP_DEFLATED)
    changed = {
        "comment": data[:-2] + b"\2\0hi",
        "prefix": b"#!/bin/sh\n" + data,
        "backslashes": data.replace("é/".encode(), "é\\".encode()),
        "wrapped count": data[:-14] + bytes([1, 0, 1, 0]) + data[-10:],
    }
    path.write_bytes(changed.get(oddity, data))
    assert read_all(path) == CONTENTS


def test_zipfile_takes_over_midway(path, monkeypatch):
    unpack = numbered._unpack

    def doubting(data, entries, starts):
        entries["crc"] += len(entries) < 5
        return unpack(data, entries, starts)

    monkeypatch.setattr(numbered, "BLOCK_FILES", 5)
    monkeypatch.setattr(numbered, "_unpack", doubting)
    path.write_bytes(zipped(MEMBERS))
    assert read_all(path) == CONTENTS


def test_every_truncation_is_refused(path):
    data = zipped(MEMBERS)
    for length in range(0, len(data), 7):
        path.write_bytes(data[:length])
        with pytest.raises(InputError, match=r"a\.zip cannot be used"):
            read_all(path)


def test_a_changed_byte_is_refused_or_changes_nothing(path):
    data = zipped(MEMBERS)
    rng = random.Random(0)
    refused = 0
    for position in range(0, len(data), 3):
        spoilt = bytearray(data)
        spoilt[position] ^= rng.randrange(1, 256)
        path.write_bytes(spoilt)
        try:
            assert read_all(path) == CONTENTS
        except InputError:
            refused += 1
    assert refused > 100


WORDS = st.one_of(
    st.from_regex(r"-?[0-9]{0,9}\.?[0-9]{0,12}", fullmatch=True),
    st.floats().map(repr),
    st.text("0123456789.-+e,", max_size=5),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=3), max_size=4), st.sampled_from([" ", "\r\n", " \t"]))
def test_numbers_are_read_as_float_reads_them(rows, separator):
    texts = [separator.join(row) for row in rows]
    ends = np.cumsum([len(text) + 1 for text in texts])
    values, faults = parse_rows(" ".join([*texts, ""]).encode(), ends, 2, threads=2)
    for row, text in enumerate(texts):
        try:
            with np.errstate(over="ignore"):
                expected = np.float32([float(word) for word in text.split()])
        except ValueError:
            expected = []
        assert (row not in faults) == (len(expected) == 2 and np.isfinite(expected).all())
        assert row in faults or values[row].tobytes() == expected.tobytes()


def test_tags_are_the_sets_of_their_lines(monkeypatch):
    monkeypatch.setattr(words, "FIRST_TABLE_SIZE", 4)
    rng = random.Random(0)
    # The first two have the same hash.
    vocabulary = ["costarring", "liquid", "", "é", *("a" * length for length in range(300))]
    lists = [vocabulary[:2], *(rng.choices(vocabulary, k=rng.randrange(9)) for _ in range(200))]
    read = words.word_sets("\n".join(tags).encode() for tags in lists)
    assert word_lists(read) == [sorted(set(tags) - {""}) for tags in lists]
