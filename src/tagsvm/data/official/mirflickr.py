"""MIR FLICKR's official files. Row i is the member `<i>.txt`, and image i + 1 of the annotations."""

import logging
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from tagsvm.data.imageset import ImageSet, Origin
from tagsvm.data.official import catalogue
from tagsvm.data.official.faults import REPLACE, check_count
from tagsvm.data.official.inputs import Located, locate_part, require
from tagsvm.data.official.members import check_holds, generated_counts, read_members
from tagsvm.data.official.numbered import numbered_files
from tagsvm.data.official.words import word_sets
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


def read_images(data_dir: Path) -> ImageSet:
    """The million images' tags, and the labels of the first 25,000, which are the test set."""
    generated = generated_counts(locate_part(data_dir, "mirflickr", "tags"))
    counts = generated or OFFICIAL_COUNTS
    labels = read_labels(require(data_dir, catalogue.MIRFLICKR_LABELS), counts, counts["test"])
    tags = _read_tags(require(data_dir, catalogue.MIRFLICKR_TAGS), counts)
    is_test = np.arange(counts["images"]) < counts["test"]
    origin: Origin = "generated" if generated else "official"
    return ImageSet(image_ids(counts["images"]), tags, is_test, labels, is_test, origin)


def image_ids(n_images: int) -> list[str]:
    """As the pictures are named."""
    return [f"im{number}" for number in range(1, n_images + 1)]


def _read_tags(found: Located, counts: dict[str, Any]) -> WordSets:
    check_holds(found)
    tags = word_sets(chain.from_iterable(numbered_files(found.place, counts["images"])))
    untagged = int((np.diff(tags.matrix.indptr) == 0).sum())
    # Not a refusal: this count is one user's report, and depends on what counts as a tag.
    if untagged != counts.get("untagged", untagged):
        logging.getLogger(__name__).warning(
            f"{found.place} has {untagged:,} images with no tag; {counts['untagged']:,} were expected."
        )
    return tags


def read_labels(found: Located, counts: dict[str, Any], n_annotated: int) -> WordSets:
    """The `_r1` files, in which a concept is marked only where it is plainly the subject."""
    concepts = counts["concepts"]
    files = {member.name: (member.place, member.lines()) for member in read_members(found)}
    matrix = np.zeros((n_annotated, len(concepts)), bool)
    for j, concept in enumerate(concepts):
        if f"{concept}_r1.txt" not in files:
            raise InputError(f"{found.place} lacks {concept}_r1.txt. Get the whole of the annotations' zip.")
        place, lines = files[f"{concept}_r1.txt"]
        for row, number in enumerate(map(str.strip, lines), 1):
            if number.isdecimal() and 1 <= int(number) <= len(matrix):
                matrix[int(number) - 1, j] = True
            elif number:
                raise InputError(
                    f"Row {row:,} of {place} is not a number from 1 to {len(matrix):,}. {REPLACE}"
                )
    check_count(found.place, "positive labels", matrix.sum(), counts["positives"])
    rows, columns = np.nonzero(matrix)
    return WordSets.from_indices(concepts, columns, np.searchsorted(rows, np.arange(counts["images"] + 1)))
