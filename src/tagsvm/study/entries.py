"""Intermediate files: one HDF5 group a concept, under a key that is the digest of all that decides it.

A job takes over the entries of earlier files that have the same key. So jobs can be few and big, and
editing one concept still recomputes that concept alone.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tagsvm.data.storage import create_stored, open_stored
from tagsvm.errors import InputError
from tagsvm.study.digests import digest
from tagsvm.study.job import Job

Entry = dict[str, Any]  # arrays, JSON values, and further entries

KIND = "intermediate"


def _holds_arrays(value: Any) -> bool:
    return isinstance(value, np.ndarray) or (
        isinstance(value, dict) and any(map(_holds_arrays, value.values()))
    )


def _write(group: h5py.Group, entry: Entry) -> None:
    for name, value in entry.items():
        if isinstance(value, np.ndarray):
            group[name] = value
        elif _holds_arrays(value):
            _write(group.create_group(name), value)
    values = {name: value for name, value in entry.items() if not _holds_arrays(value)}
    group.attrs["values"] = json.dumps(values, default=lambda number: number.item())


def _read(group: h5py.Group) -> Entry:
    stored = {name: _read(item) if isinstance(item, h5py.Group) else item[()] for name, item in group.items()}
    return json.loads(group.attrs["values"]) | stored


def entry_key(basis: str, concept: str, terms: list[str]) -> str:
    """The digest of all that decides one concept's entry."""
    return digest(basis, concept, terms)


def write_entries(
    output: Path, keys: dict[str, str], compute: Callable[[list[str]], Iterable[tuple[str, Entry]]]
) -> None:
    """Store an entry for each label in `keys`. `compute` gets the labels that no earlier file has."""
    with create_stored(output, KIND) as file:
        file.attrs["keys"] = json.dumps(keys)
        # Earlier versions of a file differ from it in the final digest alone.
        for earlier in sorted(output.parent.glob(f"{output.stem.rpartition('.')[0]}.*.h5")):
            with suppress(InputError), open_stored(earlier, KIND) as source:
                for key in set(keys.values()) & set(source) - set(file):
                    source.copy(key, file)
        missing = [label for label, key in keys.items() if key not in file]
        print(f"computed {len(missing)} of {len(keys)} entries")
        for label, entry in compute(missing) if missing else ():
            _write(file.create_group(keys[label]), entry)


def for_each_concept(job: Job, compute: Callable[[str], Entry]) -> None:
    """Store the job's output, computing one concept at a time."""
    keys = {concept: entry_key(job.basis, concept, terms) for concept, terms in job.concepts.items()}
    write_entries(job.output, keys, lambda concepts: ((concept, compute(concept)) for concept in concepts))


class Entries(ExitStack):
    """An intermediate file, open for reading."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file = self.enter_context(open_stored(path, KIND))
        self.keys: dict[str, str] = json.loads(self._file.attrs["keys"])

    def __getitem__(self, label: str) -> Entry:
        return _read(self._file[self.keys[label]])


def read_entries(path: Path) -> Iterator[tuple[str, Entry]]:
    """Each label of a file with its entry."""
    with Entries(path) as entries:
        for label in entries.keys:
            yield label, entries[label]
