"""A collection's photos and tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagsvm.data.collection.layout import images_table
from tagsvm.data.collection.rows import read_table
from tagsvm.method.wordsets import WordSets


@dataclass(frozen=True)
class Library:
    ids: list[str]
    tags: WordSets
    is_test: np.ndarray


def read_library(folder: Path, exclude: Sequence[str] = ()) -> Library:
    if table := images_table(folder):
        rows = list(read_table(table))
        tags = WordSets.from_lists(row.tags for row in rows)
        return Library([row.id for row in rows], tags, np.array([row.is_test for row in rows]))
    from tagsvm.data.pictures.keywords import read_keywords
    from tagsvm.data.pictures.source import open_pictures

    with open_pictures(folder) as pictures:
        tags = WordSets.from_lists(read_keywords(pictures))
        return Library(pictures.ids, tags, np.zeros(len(tags), bool))
