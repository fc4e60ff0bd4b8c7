"""Tables IV to VII, and their layout for any other data set or N."""

import math
from pathlib import Path

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.names import KERNELS, METHODS, SELECTIONS, WEIGHTED, counted, dataset_name, in_order
from tagsvm.report.paper import Scope, change_notes, counterpart
from tagsvm.report.tables.files import write_tables
from tagsvm.report.tables.model import Column, Number, Row, Table, with_best
from tagsvm.study.job import Job
from tagsvm.study.records import read_records

_TITLES = {"table4": "Table IV", "table5": "Table V", "table6": "Table VI", "table7": "Table VII"}
_ROW_LETTERS = {"linear": "A", "nonlinear": "B"}
_PRINTED = [("svm", "map"), *((method, name) for method in WEIGHTED for name in ("map", "c", "d"))]
_MEASURES = [
    Column("MAP", 4),
    Column("C", 1, unit="%"),
    Column("Median", 1, unit="%"),
    Column("D", 1, unit="%"),
]


def mean_size(ap: pd.DataFrame) -> Number:
    """The real mean size of the training sets, over the concepts that have one."""
    return Number(ap.loc[ap["size"] > 0, "size"].mean())


def _cells(ap: pd.DataFrame, paper: list[float]) -> list[Number]:
    by_seed, printed = measures.seed_measures(ap), dict(zip(_PRINTED, paper, strict=False))
    cells = {
        key: Number(values.mean(), printed.get(key, math.nan), values.std() if key[1] == "map" else math.nan)
        for key, values in by_seed.items()
    }
    maps = [(method, "map") for method in METHODS]
    cells.update(zip(maps, with_best([cells[key] for key in maps]), strict=True))
    return list(cells.values())


def map_table(name: str, ap: pd.DataFrame, scope: Scope) -> Table:
    """`ap` holds one data set and one N."""
    dataset, n, origin = ap["dataset"].iloc[0], int(ap["n"].iloc[0]), measures.origin_of(ap)
    paper = counterpart(dataset, origin, scope).get("maps", {}).get(n, {})
    rows = []
    for selection in in_order(SELECTIONS, ap["selection"]):
        for kernel in in_order(KERNELS, ap["kernel"]):
            own = ap[(ap["selection"] == selection) & (ap["kernel"] == kernel)]
            label = f"{_ROW_LETTERS[kernel]} {KERNELS[kernel]}"
            cells = _cells(own, paper[selection][kernel] if paper else [])
            rows.append(
                Row([label, mean_size(own), *cells], origin, SELECTIONS[selection], measures.flagged(own))
            )
    columns = [
        Column("Kernel"),
        Column("Size", 0),
        Column("MAP", 4, "SVM"),
        *(column._replace(group=METHODS[method]) for method in WEIGHTED for column in _MEASURES),
    ]
    measured, seeds = ap[ap["ap"].notna()], ap["seed"].nunique()
    caption = f"{dataset_name(dataset, origin)}, N = {n:,}: "
    if measured.empty:
        caption += "no MAP, since no test image is labelled with a concept."
    else:
        caption += f"MAP over {counted(measured['concept'].nunique(), 'concept')}"
        caption += f", mean of {seeds} seeds" if seeds > 1 else ""
        caption += f". A constant ranking scores {measured['prior'].mean():.4f}."
    notes = [
        "Size: the real mean size of the training sets. C: the mean gain in a concept's AP over the SVM. "
        "Median: the median gain. D: the share of concepts that gain."
        + (" Each is taken per seed, and s.d. is the MAP's spread over seeds." if seeds > 1 else ""),
        *(change_notes(scope) if paper else []),
    ]
    return Table(name, _TITLES.get(name, "Detectors"), caption, columns, rows, notes, "Selection")


def run(job: Job, evaluations: list[Path], scope: Scope) -> None:
    write_tables(job, [map_table(job.output.stem, read_records("ap", evaluations), scope)])
