"""What every reader delivers, whatever the data set, and its prepared HDF5 form."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from tagsvm.data import storage
from tagsvm.method.wordsets import WordSets

Origin = Literal["official", "collection", "generated"]


@dataclass(frozen=True)
class ImageSet:
    """A data set's images, in row order. The rows that are not test rows are the pool."""

    ids: list[str]
    tags: WordSets  # as users wrote them
    is_test: np.ndarray
    labels: WordSets  # true concepts, for evaluation only
    is_labelled: np.ndarray  # where a missing label means "not this concept"
    origin: Origin


def write_images(path: Path, images: ImageSet) -> None:
    """Store an image set."""
    with storage.create_stored(path, "images") as file:
        storage.write_strings(file, "ids", images.ids)
        storage.write_word_sets(file, "tags", images.tags)
        storage.write_word_sets(file, "labels", images.labels)
        file["is_test"], file["is_labelled"] = images.is_test, images.is_labelled
        file.attrs["origin"] = images.origin


def write_features(path: Path, n_images: int, blocks: Iterable[tuple[str, np.ndarray]]) -> None:
    """Store features that arrive as (name, next rows) blocks, each feature in row order."""
    with storage.create_stored(path, "features") as file:
        filled: dict[str, int] = {}
        for name, block in blocks:
            values = file.require_dataset(name, (n_images, block.shape[1]), np.float32)
            start = filled.get(name, 0)
            filled[name] = start + len(block)
            values[start : filled[name]] = block
        if short := [name for name, count in filled.items() if count != n_images]:
            raise ValueError(f"The reader delivered too few rows of {', '.join(short)}.")


def map_feature(path: Path, name: str) -> np.ndarray:
    """One stored feature as a read-only (images, dimensions) array that loads rows on demand."""
    with storage.open_stored(path, "features") as file:
        values = file[name]
        return np.memmap(path, values.dtype, "r", values.id.get_offset(), values.shape)
