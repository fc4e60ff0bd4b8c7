"""HDF5 files that carry their kind and format version."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import scipy

from tagsvm.data.files import replacing
from tagsvm.errors import InputError
from tagsvm.method.wordsets import WordSets

_LATER_VERSIONS = {"detector": 2}


def format_version(kind: str) -> int:
    """The version that files of this kind are written in."""
    return _LATER_VERSIONS.get(kind, 1)


@contextmanager
def create_stored(path: Path, kind: str) -> Iterator[h5py.File]:
    """A new HDF5 file that appears at `path` only once it is complete."""
    # No locks: shared disks often lack them, and nobody else knows the temporary name.
    with replacing(path) as temporary, h5py.File(temporary, "w", locking=False) as file:
        # Of fixed length: HDF5 can hang on a damaged variable-length string.
        file.attrs.update(tagsvm_kind=np.bytes_(kind), format_version=format_version(kind))
        yield file


def open_stored(path: Path, kind: str) -> h5py.File:
    """Open a file of `create_stored` for reading."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the path of the {kind} file.")
    try:
        file = h5py.File(path, "r", locking=False)
    except OSError as error:
        raise InputError(f"{path} is not a tagsvm {kind} file, or is damaged. Make it again.") from error
    if file.attrs.get("tagsvm_kind") != kind.encode():
        file.close()
        raise InputError(f"{path} is not a tagsvm {kind} file. Check the path.")
    if (version := file.attrs["format_version"]) > format_version(kind):
        file.close()
        raise InputError(f"{path} has format version {version}, from a newer tagsvm. Upgrade tagsvm.")
    return file


def write_strings(group: h5py.Group, name: str, strings: Sequence[str]) -> None:
    """Store UTF-8 strings."""
    group.create_dataset(name, data=np.array(strings, dtype=object), dtype=h5py.string_dtype())


def read_strings(group: h5py.Group, name: str) -> list[str]:
    """The strings of `write_strings`."""
    return [raw.decode() for raw in group[name][:]]


def write_word_sets(parent: h5py.Group, name: str, sets: WordSets) -> None:
    """Store word sets as a vocabulary and a compressed-row matrix."""
    group = parent.create_group(name)
    write_strings(group, "vocabulary", sets.vocabulary)
    group["indices"], group["indptr"] = sets.matrix.indices, sets.matrix.indptr


def read_word_sets(parent: h5py.Group, name: str) -> WordSets:
    """The word sets of `write_word_sets`."""
    group = parent[name]
    vocabulary, indices, indptr = read_strings(group, "vocabulary"), group["indices"][:], group["indptr"][:]
    shape = (len(indptr) - 1, len(vocabulary))
    return WordSets(
        vocabulary, scipy.sparse.csr_array((np.ones(len(indices), bool), indices, indptr), shape=shape)
    )


def save_word_sets(path: Path, sets: WordSets) -> None:
    """Store word sets as a file of their own."""
    with create_stored(path, "word sets") as file:
        write_word_sets(file, "sets", sets)


def load_word_sets(path: Path) -> WordSets:
    """The word sets of `save_word_sets`."""
    with open_stored(path, "word sets") as file:
        return read_word_sets(file, "sets")
