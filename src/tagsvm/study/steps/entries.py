"""Intermediate files. They hold entries, such as one a concept, each under a digest of all that decides it.

A job takes over the entries of its earlier files that have the same key. So jobs can be few and big, and
editing one concept or method still recomputes that alone.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import h5py
import numpy as np

from tagsvm.data.storage import create_stored, open_stored
from tagsvm.errors import InputError
from tagsvm.study.job import Job

Entry = dict[str, Any]  # JSON values and arrays, nested at will

KIND = "entries"
TOP_IMAGES = 8  # of a ranking, which an entry keeps for the figures


class Entries(Mapping[str, Entry]):
    """An intermediate file's entries by their labels, read as they are asked for."""

    def __init__(self, path: Path) -> None:
        self.file = open_stored(path, KIND)
        index = json.loads(self.file["index"][()])
        self.key_of: dict[str, str] = index["keys"]
        self.texts: dict[str, str] = index["texts"]
        self.inputs: dict[str, Any] = index["inputs"]

    def __getitem__(self, label: str) -> Entry:
        def with_arrays(fields: dict[str, Any]) -> Any:
            return self.file[fields["$array"]][()] if "$array" in fields else fields

        return json.loads(self.texts[self.key_of[label]], object_hook=with_arrays)

    def records(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The records that the entries list, each after its entry's label. No array is read."""
        for label, key in self.key_of.items():
            yield from ((label, record) for record in json.loads(self.texts[key]).get("records", ()))

    def __iter__(self) -> Iterator[str]:
        return iter(self.key_of)

    def __len__(self) -> int:
        return len(self.key_of)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()


def _store(file: h5py.File, key: str, entry: Entry) -> str:
    """Write the entry's arrays, and return the rest as JSON."""
    names: list[str] = []

    def stored(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        names.append(f"{key}/{len(names)}")
        file[names[-1]] = value
        return {"$array": names[-1]}

    return json.dumps(entry, default=stored)


def write_entries(
    job: Job, keys: dict[str, str], compute: Callable[[list[str]], Iterable[tuple[str, Entry]]]
) -> None:
    """Store an entry for each label in `keys`. `compute` gets the labels that no earlier file has."""
    texts: dict[str, str] = {}
    with create_stored(job.output, KIND) as file:
        for path in job.earlier:
            with suppress(InputError), Entries(path) as earlier:
                for key in set(keys.values()).intersection(earlier.texts).difference(texts):
                    if key in earlier.file:
                        earlier.file.copy(key, file)
                    texts[key] = earlier.texts[key]
        missing = [label for label, key in keys.items() if key not in texts]
        print(f"computed {len(missing)} of {len(keys)} entries")
        for label, entry in compute(missing) if missing else ():
            texts[keys[label]] = _store(file, keys[label], entry)
        file["index"] = np.bytes_(json.dumps({"keys": keys, "texts": texts, "inputs": job.inputs}))


def for_each_concept(job: Job, compute: Callable[[str], Entry], *read: Entries) -> None:
    """Store an entry for each concept of the job's `terms`, or else of the intermediate files `read`."""
    terms = job.arguments.get("terms") or dict.fromkeys(read[0])
    keys = {
        concept: job.key(concept, terms[concept], [one.key_of[concept] for one in read], without=["terms"])
        for concept in terms
    }
    write_entries(job, keys, lambda concepts: ((concept, compute(concept)) for concept in concepts))
