"""Rules `write_sweep` and `write_sensitivity`: the study's results under variants of its settings."""

import json
from collections.abc import Callable
from typing import Any

from tagsvm.report.labels import Named, as_labels
from tagsvm.report.outputs import Files
from tagsvm.report.sweep import write_sweep
from tagsvm.report.tables.sensitivity import sensitivity_tables
from tagsvm.study.job import Job
from tagsvm.study.steps.records import Record, as_csv, as_frame, read_records

_KINDS = {"evaluations": "ap", "rankings": "tag_ap", "diagnostics": "concepts"}


def _records(job: Job, name: str, columns: Callable[[str], Record]) -> list[Record]:
    """An input's records, each with the columns of its variant."""
    return [
        record | columns(wildcards["variant"]) | {"variant": wildcards["variant"]}
        for wildcards, path in job.labelled(name)
        for record in read_records(_KINDS.get(name, "ap"), [path])
    ]


def sweep(job: Job, swept_similarities: dict[str, str], swept_labels: Named, **_: Any) -> Files:
    keys = list(json.loads(next(iter(swept_similarities))))
    records = {kind: _records(job, name, json.loads) for name, kind in _KINDS.items()}
    records["tag_ap"] = [
        one for one in records["tag_ap"] if one["metric"] == swept_similarities[one["variant"]]
    ]
    ap, tag_ap, concepts = (as_frame(kind, records[kind], keys) for kind in records)
    by_recipes = _records(job, "recipes", json.loads)
    recipes = as_frame("baselines", by_recipes, keys)
    table = {"sweep.csv": as_csv("ap", records["ap"] + by_recipes, keys)}
    return table | write_sweep(ap, recipes, tag_ap, concepts, keys, as_labels(swept_labels))


def sensitivity(job: Job, similarity: str, labels: Named, **_: Any) -> Files:
    ap, tag_ap, concepts = (
        as_frame(kind, _records(job, name, lambda choice: {"choice": choice}), ["choice"])
        for name, kind in _KINDS.items()
    )
    return sensitivity_tables(ap, tag_ap, concepts, as_labels(labels), similarity).files
