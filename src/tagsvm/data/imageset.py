"""What every reader delivers, whatever the data set, and its prepared HDF5 form."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal
from urllib.parse import quote

import numpy as np

from tagsvm.data import storage
from tagsvm.method.matching import spelling_key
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
    concepts: tuple[str, ...] = ()  # the names, in folded case, that the reader has matched labels with
    partly_labelled: tuple[str, ...] = ()  # the splits whose empty labels look like unfinished work


def write_images(path: Path, images: ImageSet) -> None:
    """Store an image set."""
    with storage.create_stored(path, "images") as file:
        storage.write_strings(file, "ids", images.ids)
        storage.write_word_sets(file, "tags", images.tags)
        storage.write_word_sets(file, "labels", images.labels)
        file["is_test"], file["is_labelled"] = images.is_test, images.is_labelled
        storage.write_strings(file, "concepts", images.concepts)
        storage.write_strings(file, "partly_labelled", images.partly_labelled)
        file.attrs["origin"] = images.origin


class StoredImages(ExitStack):
    """A file of `write_images`. Each part is read when it is first asked for."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file = self.enter_context(storage.open_stored(path, "images"))
        self.origin: Origin = self._file.attrs["origin"]
        self.is_test: np.ndarray = self._file["is_test"][:]
        self.is_labelled: np.ndarray = self._file["is_labelled"][:]
        self.pool_rows = np.flatnonzero(~self.is_test)

    @cached_property
    def ids(self) -> list[str]:
        return storage.read_strings(self._file, "ids")

    @cached_property
    def tags(self) -> WordSets:
        return storage.read_word_sets(self._file, "tags")

    @cached_property
    def labels(self) -> WordSets:
        return storage.read_word_sets(self._file, "labels")

    @cached_property
    def concepts(self) -> tuple[str, ...]:
        return tuple(storage.read_strings(self._file, "concepts"))

    @cached_property
    def partly_labelled(self) -> tuple[str, ...]:
        return tuple(storage.read_strings(self._file, "partly_labelled"))

    def truth(self, concept: str) -> np.ndarray:
        """A mask of the images labelled with a concept. `hot_dog` is a label of "Hot dog"."""
        name = concept.casefold()
        if name in self.concepts:
            return self.labels.holding([name])
        return self.labels.holding(
            label for label in self.labels.vocabulary if spelling_key(label) == spelling_key(name)
        )


def _feature_key(name: str) -> str:
    return f"values/{quote(name, safe='')}"


def write_features(
    path: Path, n_images: int, blocks: Iterable[tuple[str, np.ndarray]], present: np.ndarray | None = None
) -> None:
    """Store features that arrive as (name, next rows) blocks, each feature in row order.

    `present` is false for the images whose picture could not be read. `blocks` may still change it.
    """
    with storage.create_stored(path, "features") as file:
        filled: dict[str, int] = {}
        for name, block in blocks:
            values = file.require_dataset(_feature_key(name), (n_images, block.shape[1]), np.float32)
            start = filled.get(name, 0)
            filled[name] = start + len(block)
            values[start : filled[name]] = block
        if short := [name for name, count in filled.items() if count != n_images]:
            raise ValueError(f"The reader delivered too few rows of {', '.join(short)}.")
        file["present"] = np.ones(n_images, bool) if present is None else present


def map_feature(path: Path, name: str) -> np.ndarray:
    """One stored feature as a read-only (images, dimensions) array that loads rows on demand."""
    with storage.open_stored(path, "features") as file:
        values = file[_feature_key(name)]
        return np.memmap(path, values.dtype, "r", values.id.get_offset(), values.shape)


def has_features(path: Path) -> np.ndarray:
    """The mask `present` of `write_features`."""
    with storage.open_stored(path, "features") as file:
        return file["present"][:]
