"""Rule `write_sensitivity`: what each open choice of the paper does to the results."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.names import FAMILIES, METHODS, SELECTIONS, SIDES, WEIGHTED, dataset_name
from tagsvm.report.tables.detectors import mean_size
from tagsvm.report.tables.files import write_tables
from tagsvm.report.tables.model import Cell, Column, Number, Row, Table, numbers
from tagsvm.report.tables.tags import THRESHOLD_COLUMNS
from tagsvm.study.job import Job
from tagsvm.study.records import read_records

AS_SET = "as set"

Run = dict[str, Any]  # one data set's files under one choice: `ranking`, `diagnostics` and `evaluations`


def _reached(ap: pd.DataFrame, choice: str) -> pd.DataFrame:
    """The records that the choice can change."""
    section = choice.partition(".")[0]
    if section in SELECTIONS:
        ap = ap[ap["selection"] == section]
    elif section == "svm":
        ap = ap[ap["kernel"] == "nonlinear"]
    return ap


def _map_rows(dataset: str, runs: dict[str, Run], similarity: str) -> Iterator[Row]:
    def tag_map(run: Run) -> float:
        return measures.tag_aps(read_records("tag_ap", [run["ranking"]]))[similarity].mean()

    def maps(ap: pd.DataFrame) -> pd.DataFrame:
        return measures.by_method(ap).groupby(["selection", "kernel"]).mean()

    base = runs[AS_SET]
    origin = measures.origin_of(read_records("concepts", [base["diagnostics"]]))
    base_ap, base_tag_map = read_records("ap", base["evaluations"]), tag_map(base)
    for choice, run in runs.items():
        if (run["ranking"], run["evaluations"]) == (base["ranking"], base["evaluations"]):
            continue
        ap = _reached(read_records("ap", run["evaluations"]), choice)
        values = [float("nan")] * (len(METHODS) + 3)
        if ap["ap"].notna().any():
            before, after = maps(_reached(base_ap, choice)), maps(ap)
            changes = after - before
            gains = [(one[list(WEIGHTED)].mean(axis=1) - one["svm"]).mean() for one in (before, after)]
            values = [*changes.mean(), max(changes.to_numpy().flat, key=abs), *gains]
        cells: list[Cell] = [choice, mean_size(ap), Number(tag_map(run) - base_tag_map), *numbers(values)]
        yield Row(cells, origin, dataset_name(dataset, origin), measures.flagged(ap))


def _diagnostic_rows(dataset: str, runs: dict[str, Run]) -> Iterator[Row]:
    for choice, run in runs.items():
        if choice == AS_SET or choice.startswith("diagnostics."):
            concepts = read_records("concepts", [run["diagnostics"]])
            origin = measures.origin_of(concepts)
            fits = [measures.divergences(concepts, side).mean() for side in SIDES]
            values = [
                *(value for side in fits for value in side),
                *measures.threshold_statistics(concepts)[2:4],
            ]
            label = choice.removeprefix("diagnostics.")
            yield Row(
                [label, *numbers(values)], origin, dataset_name(dataset, origin), measures.flagged(concepts)
            )


def sensitivity_tables(runs: dict[str, dict[str, Run]], similarity: str) -> list[Table]:
    """`runs` go by data set, then by choice."""
    changes = [
        *(Column("Choice"), Column("Size", 0)),
        *(Column(label, 4, "Change in MAP", signed=True) for label in ("Tags", *METHODS.values(), "Largest")),
        *(Column(label, 4, "Gain of weights", signed=True) for label in ("Before", "After")),
    ]
    notes = [
        "Each row changes one choice, at the data set's smallest N. Detectors' changes are means over the "
        "cells that the choice can reach: its own selection, the non-linear kernel for a width, or else all.",
        "Size: the real mean size of those training sets. Tags: the ranking by tags alone. Largest: the "
        "largest change in one cell. Gain of weights: the mean MAP of s-SVM and p-SVM, less the SVM's.",
    ]
    diagnostics = [
        Column("Choice"),
        *(
            Column(family, 4, f"Divergence, {side}")
            for side in SIDES.values()
            for family in FAMILIES.values()
        ),
        *THRESHOLD_COLUMNS[2:4],
    ]
    return [
        Table(
            "sensitivity",
            "Sensitivity",
            "The change in MAP under other readings of the paper.",
            changes,
            [row for dataset, own in runs.items() for row in _map_rows(dataset, own, similarity)],
            notes,
        ),
        Table(
            "sensitivity_diagnostics",
            "Sensitivity of the diagnostics",
            "Table III's divergences and section 4.3's shift over the range of λ, under other choices.",
            diagnostics,
            [row for dataset, own in runs.items() for row in _diagnostic_rows(dataset, own)],
        ),
    ]


def run(job: Job, runs: dict[str, dict[str, Run]], similarity: str) -> None:
    write_tables(job, sensitivity_tables(runs, similarity))
