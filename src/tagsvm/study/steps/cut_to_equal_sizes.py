"""Rule `cut_to_equal_sizes`: each selection's training set, cut at random to the size of the smallest."""

from collections.abc import Iterator
from pathlib import Path

from tagsvm.method.controls import cut_to_size
from tagsvm.method.seeds import generator
from tagsvm.study.job import Job
from tagsvm.study.steps.entries import Entries, Entry, write_entries


def _cut(chosen: Entry, size: int, seed: int) -> Entry:
    record = chosen["record"] | {"sizes": "equal"}
    if "weights" not in chosen:
        return chosen | {"record": record}
    kept = cut_to_size(chosen["positive"], size, generator(seed, "equal sizes", record["concept"]))
    return {
        "record": record,
        "rows": chosen["rows"][kept],
        "positive": chosen["positive"][kept],
        "flags": chosen["flags"],
        "methods": chosen["methods"],
        "weights": {name: weights[kept] for name, weights in chosen["weights"].items()},
    }


def run(job: Job, training_sets: list[Path]) -> None:
    files = {wildcards["selection"]: Entries(path) for wildcards, path in job.labelled("training_sets")}
    keys = {
        f"{selection}/{concept}": job.key(selection, [one.key_of[concept] for one in files.values()])
        for selection, file in files.items()
        for concept in file
    }

    def compute(labels: list[str]) -> Iterator[tuple[str, Entry]]:
        for label in labels:
            selection, concept = label.split("/", 1)
            sets = {name: file[concept] for name, file in files.items()}
            sizes = [len(one["rows"]) for one in sets.values() if "weights" in one]
            yield label, _cut(sets[selection], min(sizes, default=0), job.wildcards["seed"])

    write_entries(job, keys, compute)
