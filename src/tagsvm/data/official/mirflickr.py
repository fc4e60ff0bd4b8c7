"""MIR FLICKR's official files. Row i is the member `<i>.txt`, and image i + 1 of the annotations."""

import logging
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tagsvm.data.imageset import ImageSet
from tagsvm.data.official import catalogue
from tagsvm.data.official.faults import check_count
from tagsvm.data.official.inputs import Located, locate, locate_part, require
from tagsvm.data.official.members import (
    as_text,
    check_holds,
    generated_counts,
    generated_feature_counts,
    read_members,
)
from tagsvm.data.official.numbers import BLOCK_ROWS, parse_rows
from tagsvm.data.official.zips import ZipReader, open_zip
from tagsvm.errors import InputError
from tagsvm.method.wordsets import WordSets

OFFICIAL_COUNTS: dict[str, Any] = {
    "images": 1_000_000,
    "test": 25_000,
    "positives": 25_004,
    "untagged": 53_887,
    "concepts": [
        *("baby", "bird", "car", "clouds", "dog", "female", "flower"),
        *("male", "night", "people", "portrait", "river", "sea", "tree"),
    ],
}
FEATURE, FEATURE_WIDTH = "edge_histogram", 150
_ONE_LINE = bytes.maketrans(b"\r\n", b"  ")
_FIX = "Replace the file with the official one."


def read_images(data_dir: Path) -> ImageSet:
    """The million images' tags, and the labels of the first 25,000, which are the test set."""
    generated = generated_counts(locate_part(data_dir, "mirflickr", "tags"))
    counts = generated or OFFICIAL_COUNTS
    labels = _read_labels(require(data_dir, catalogue.MIRFLICKR_LABELS), counts)
    tags = _read_tags(require(data_dir, catalogue.MIRFLICKR_TAGS), counts)
    ids = [f"im{number}" for number in range(1, counts["images"] + 1)]
    is_test = np.arange(counts["images"]) < counts["test"]
    return ImageSet(ids, tags, is_test, labels, is_test, "generated" if generated else "official")


def read_features(data_dir: Path) -> Iterator[tuple[str, np.ndarray]]:
    """The feature's name and next (rows, 150) block."""
    found = require(data_dir, catalogue.MIRFLICKR_FEATURES)
    check_holds(found)
    n_images = (generated_feature_counts(data_dir, found) or OFFICIAL_COUNTS)["images"]
    with open_zip(found.place) as archive:
        entries = _entries_by_row(archive, found, n_images)
        for start in range(0, n_images, BLOCK_ROWS):
            yield FEATURE, _read_histograms(archive, entries[start : start + BLOCK_ROWS])


def picture_bytes(data_dir: Path, ids: Iterable[str]) -> dict[str, bytes]:
    """The JPEG files of those ids that a mirflickr25k.zip placed by hand holds."""
    if not (found := locate(data_dir, catalogue.MIRFLICKR_PICTURES)):
        return {}
    wanted = {f"{image}.jpg": image for image in ids}
    with open_zip(found.place) as archive:
        return {wanted[name]: archive.read(entry) for name, entry in archive.entries() if name in wanted}


def _entries_by_row(archive: ZipReader, found: Located, n_images: int) -> list[int]:
    """Each image's member. The zip holds them in no particular order."""
    rows, entries = array("q"), array("q")
    is_image = found.content.pattern.fullmatch
    for name, entry in archive.entries():
        if is_image(name):
            rows.append(min(int(name[: -len(".txt")]), n_images))
            entries.append(entry)
    check_count(archive.path, "images", len(rows), n_images)
    if len(absent := np.flatnonzero(np.bincount(rows, minlength=n_images)[:n_images] == 0)):
        raise InputError(f"{archive.path} lacks {absent[0]}.txt: images are numbered from 0. {_FIX}")
    return np.asarray(entries)[np.argsort(rows)].tolist()


def _read_tags(found: Located, counts: dict[str, Any]) -> WordSets:
    with open_zip(found.place) as archive:
        texts = map(archive.read, _entries_by_row(archive, found, counts["images"]))
        lines = WordSets.from_lists(as_text(text).split("\n") for text in texts)
    tags = lines.rename(lambda words: [word.removeprefix("\ufeff").strip() for word in words])
    untagged = int((np.diff(tags.matrix.indptr) == 0).sum())
    # Not a refusal: this count is one user's report, and depends on what counts as a tag.
    if untagged != counts.get("untagged", untagged):
        logging.getLogger(__name__).warning(
            f"{found.place} has {untagged:,} images with no tag; {counts['untagged']:,} were expected."
        )
    return tags


def _read_histograms(archive: ZipReader, entries: list[int]) -> np.ndarray:
    def place_of(i: int) -> str:
        return f"{archive.name(entries[i])} in {archive.path}"

    block = parse_rows(
        [archive.read(entry).translate(_ONE_LINE) for entry in entries], FEATURE_WIDTH, place_of
    )
    if block.min() < 0:
        raise InputError(f"{place_of(int(block.min(axis=1).argmin()))} holds a negative number. {_FIX}")
    return block


def _read_labels(found: Located, counts: dict[str, Any]) -> WordSets:
    """The `_r1` files, in which a concept is marked only where it is plainly the subject."""
    concepts = counts["concepts"]
    files = {member.name: (member.place, member.lines()) for member in read_members(found)}
    matrix = np.zeros((counts["test"], len(concepts)), bool)
    for j, concept in enumerate(concepts):
        if f"{concept}_r1.txt" not in files:
            raise InputError(f"{found.place} lacks {concept}_r1.txt. Get the whole of the annotations' zip.")
        place, lines = files[f"{concept}_r1.txt"]
        for row, number in enumerate(map(str.strip, lines), 1):
            if number.isdecimal() and 1 <= int(number) <= len(matrix):
                matrix[int(number) - 1, j] = True
            elif number:
                raise InputError(f"Row {row:,} of {place} is not a number from 1 to {len(matrix):,}. {_FIX}")
    check_count(found.place, "positive labels", matrix.sum(), counts["positives"])
    rows, columns = np.nonzero(matrix)
    return WordSets.from_indices(concepts, columns, np.searchsorted(rows, np.arange(counts["images"] + 1)))
