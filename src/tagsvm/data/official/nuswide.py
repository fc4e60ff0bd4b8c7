"""NUS-WIDE's official files. They all share one row order, and only the row identifies an image."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tagsvm.data.imageset import ImageSet
from tagsvm.data.official import catalogue
from tagsvm.data.official.faults import REPLACE, check_count
from tagsvm.data.official.inputs import Located, locate, locate_part, require
from tagsvm.data.official.members import Member, generated_counts, read_members
from tagsvm.data.official.words import word_sets
from tagsvm.errors import InputError
from tagsvm.method.wordsets import WordSets

OFFICIAL_COUNTS: dict[str, Any] = {"images": 269_648, "positives": 503_848, "unlabelled": 60_301}
N_CONCEPTS = 81
_UNREADABLE = -1


def official_split(n_images: int) -> np.ndarray:
    """The test rows: the second and fifth of every five."""
    return np.isin(np.arange(1, n_images + 1) % 5, (2, 0))


def read_images(data_dir: Path) -> ImageSet:
    """The tags, the ground truth and the split."""
    generated = generated_counts(locate_part(data_dir, "nuswide", "tags"))
    counts = generated or OFFICIAL_COUNTS
    is_test = official_split(counts["images"])
    n_concepts = len(generated["concepts"]) if generated else N_CONCEPTS
    concepts = _read_concepts(require(data_dir, catalogue.NUSWIDE_CONCEPTS), n_concepts)
    labels = _read_labels(require(data_dir, catalogue.NUSWIDE_LABELS), concepts, is_test, counts)
    ids, tags = _read_tags(require(data_dir, catalogue.NUSWIDE_TAGS), len(is_test))
    if image_lists := locate(data_dir, catalogue.NUSWIDE_IMAGE_LISTS):
        _check_image_lists(image_lists, ids, is_test)
    return ImageSet(
        ids, tags, is_test, labels, np.ones(len(ids), bool), "generated" if generated else "official"
    )


def photo_id(name: str) -> str:
    """The Flickr id in a picture's name, such as 0001_2124494179.jpg."""
    return name.rpartition("_")[2].partition(".")[0].lstrip("0")


def _read_concepts(found: Located, expected: int) -> list[str]:
    (concepts,) = [" ".join(member.lines()).lower().split() for member in read_members(found)]
    check_count(f"Concepts81.txt in {found.place}", "concepts", len(set(concepts)), expected)
    return sorted(set(concepts))


def _read_tags(found: Located, n_images: int) -> tuple[list[str], WordSets]:
    ((place, lines),) = [(member.place, member.lines()) for member in read_members(found)]
    check_count(place, "rows", len(lines), n_images)
    ids = []

    def tag_lines() -> Iterator[bytes]:
        for row, words in enumerate(map(str.split, lines), 1):
            if not words or not words[0].isdecimal():
                raise InputError(f"Row {row:,} of {place} does not start with a photo id. {REPLACE}")
            ids.append(words[0])
            yield "\n".join(words[1:]).encode()

    return ids, word_sets(tag_lines())


def _read_labels(
    found: Located, concepts: list[str], is_test: np.ndarray, counts: dict[str, Any]
) -> WordSets:
    files = {member.name: (member.place, _parse_flags(member)) for member in read_members(found)}
    matrix = np.empty((len(concepts), len(is_test)), bool)
    for j, concept in enumerate(concepts):
        if f"labels_{concept}.txt" not in files:
            raise InputError(f"{found.place} lacks Labels_{concept}.txt. Get the whole of Groundtruth.zip.")
        place, flags = files[f"labels_{concept}.txt"]
        check_count(place, "rows", len(flags), len(is_test))
        if (flags == _UNREADABLE).any():
            raise InputError(f"Row {flags.argmin() + 1:,} of {place} is neither 0 nor 1. {REPLACE}")
        matrix[j] = flags
        for half, rows in (("train", ~is_test), ("test", is_test)):
            if listed := files.get(f"labels_{concept}_{half}.txt"):
                _check_split(*listed, flags[rows])
    per_image = matrix.sum(axis=0)
    check_count(found.place, "positive labels", per_image.sum(), counts["positives"])
    check_count(found.place, "images with no label", (per_image == 0).sum(), counts["unlabelled"])
    return WordSets.from_indices(concepts, np.nonzero(matrix.T)[1], np.concatenate([[0], per_image.cumsum()]))


def _parse_flags(member: Member) -> np.ndarray:
    """One value a line: 0, 1, or `_UNREADABLE` for anything else."""
    text = member.read().removeprefix(codecs.BOM_UTF8).translate(None, b" \t\r").rstrip()
    characters = np.frombuffer(text and text + b"\n", np.uint8)
    ends = np.flatnonzero(characters == ord("\n"))
    digits = characters[ends - 1] - ord("0")
    return np.where((np.diff(ends, prepend=-1) == 2) & (digits <= 1), digits.view(np.int8), _UNREADABLE)


def _check_split(place: str, listed: np.ndarray, expected: np.ndarray) -> None:
    check_count(place, "rows", len(listed), len(expected))
    differing = np.flatnonzero(listed != expected)
    # The official Labels_lake_Train.txt has one garbled cell.
    if len(differing) > 1 or (listed[differing] != _UNREADABLE).any():
        raise InputError(
            f"Row {differing[0] + 1:,} of {place} disagrees with AllLabels under the official split. "
            "This copy has another split or row order: get the official Groundtruth.zip."
        )


def _check_image_lists(found: Located, ids: list[str], is_test: np.ndarray) -> None:
    """The lists are the only evidence that the tags are in the labels' row order."""
    masks = {"imagelist.txt": is_test | True, "trainimagelist.txt": ~is_test, "testimagelist.txt": is_test}
    for member in read_members(found):
        rows, lines = np.flatnonzero(masks[member.name]).tolist(), member.lines()
        check_count(member.place, "rows", len(lines), len(rows))
        for number, (line, row) in enumerate(zip(lines, rows, strict=True), 1):
            photo = photo_id(line)
            if photo != ids[row].lstrip("0"):
                raise InputError(
                    f"Row {number:,} of {member.place} names photo {photo}, but row {row + 1:,} of "
                    f"All_Tags.txt is photo {ids[row]}. One of them has another order or split: replace it "
                    "with the official file. The image lists may also be left out."
                )
