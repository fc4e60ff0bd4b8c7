"""A collection's images for a study: its tags and splits, and the true labels of images.csv."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagsvm.data.collection.concepts import NONE_OF_THEM, concept_names
from tagsvm.data.collection.labels import AmbiguousLabel, LabelReader, looks_unfinished
from tagsvm.data.collection.layout import images_table
from tagsvm.data.collection.library import read_library
from tagsvm.data.collection.rows import read_table
from tagsvm.data.files import GENERATED_MARK
from tagsvm.data.imageset import ImageSet, Origin
from tagsvm.errors import InputError
from tagsvm.method.wordsets import WordSets

logger = logging.getLogger(__name__)


def read_images(folder: Path, concepts: Sequence[str] | None = None) -> ImageSet:
    """The images of a collection, or of a plain folder of photos, whose rows are all `train`.

    Labels are matched with the names in `concepts`, by default those of concepts.yaml.
    """
    origin: Origin = "generated" if (folder / GENERATED_MARK).exists() else "collection"
    library = read_library(folder)
    no_labels = WordSets.from_lists([] for _ in library.ids)
    images = ImageSet(
        library.ids, library.tags, library.is_test, no_labels, np.zeros(len(no_labels), bool), origin
    )
    if table := images_table(folder):
        return _add_labels(
            images, table, LabelReader(concept_names(folder) if concepts is None else concepts)
        )
    return images


def _add_labels(images: ImageSet, table: Path, reader: LabelReader) -> ImageSet:
    cells = _read_labels(table, images.ids, reader)
    marks = set(NONE_OF_THEM) - set(reader.concepts)
    labels = cells.rename(lambda names: ["" if name in marks else name for name in names])
    is_empty = np.diff(cells.matrix.indptr) == 0
    says_none = cells.holding(marks) & (np.diff(labels.matrix.indptr) == 0)
    is_labelled = ~is_empty
    partly_labelled = []
    for split, rows in {"train": ~images.is_test, "test": images.is_test}.items():
        if is_empty[rows].all() or not is_empty[rows].any():
            continue
        empty = f"{table}: {is_empty[rows].sum():,} of the {rows.sum():,} {split} rows have no labels"
        if says_none[rows].any():
            logger.warning("%s. Others say 'none', so these are left out of the evaluation.", empty)
            continue
        is_labelled[rows] = True
        if looks_unfinished(is_empty[rows], images.tags.take(rows), labels):
            partly_labelled.append(split)
            logger.warning(
                "%s, which looks like unfinished work. They count as showing none of the concepts, so the "
                "APs may be far too low. Write 'none' where that is true; the cells left empty are then not "
                "evaluated.",
                empty,
            )
    return replace(
        images,
        labels=labels,
        is_labelled=is_labelled,
        concepts=tuple(reader.concepts),
        partly_labelled=tuple(partly_labelled),
    )


def _read_labels(table: Path, ids: list[str], reader: LabelReader) -> WordSets:
    wanted = set(ids)
    cells = []
    for row in read_table(table):
        try:
            if row.id in wanted:
                cells.append(reader.read(row.labels))
        except AmbiguousLabel as error:
            raise InputError(
                f"{table}, line {row.line}: {error}. Spell each name as concepts.yaml does, with _ for its "
                "spaces, and put commas between labels."
            ) from error
    return WordSets.from_lists(cells)
