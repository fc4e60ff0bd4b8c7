"""Tables IV to VII, and their layout for any other data set or N."""

import math

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import KERNELS, TABLE_TITLES, counted, in_order
from tagsvm.report.outputs import map_table_name
from tagsvm.report.paper import Reproduced, change_notes, counterpart
from tagsvm.report.records import name_of, origin_of, where
from tagsvm.report.tables.files import Built, build
from tagsvm.report.tables.model import Column, Number, Row, Table, with_best

_ROW_LETTERS = {"linear": "A", "nonlinear": "B"}
# The order of a row in paper.yaml.
_PRINTED = [("svm", "map"), *((method, name) for method in ("s_svm", "p_svm") for name in ("map", "c", "d"))]
_MEASURES = [
    Column("MAP", 4),
    Column("C", 1, unit="%"),
    Column("Median", 1, unit="%"),
    Column("D", 1, unit="%"),
]


def _cells(ap: pd.DataFrame, weightings: list[str], paper: list[float]) -> list[Number]:
    printed = dict(zip(_PRINTED, paper, strict=False))
    cells = {
        key: Number(values.mean(), printed.get(key, math.nan), values.std() if key[1] == "map" else math.nan)
        for key, values in measures.seed_measures(ap, weightings).items()
    }
    maps = [key for key in cells if key[1] == "map"]
    cells.update(zip(maps, with_best([cells[key] for key in maps]), strict=True))
    return [Number(measures.mean_size(ap)), *cells.values()]


def _caption(ap: pd.DataFrame) -> str:
    start = f"{name_of(ap)}, N = {ap['n'].iloc[0]:,}"
    if (measured := ap[ap["ap"].notna()]).empty:
        return f"{start}: no MAP, since no test image is labelled with a concept."
    seeds = ap["seed"].nunique()
    return (
        f"{start}: MAP over {counted(measured['concept'].nunique(), 'concept')}"
        f"{f', mean of {seeds} seeds' if seeds > 1 else ''}. "
        f"A constant ranking scores {measured['prior'].mean():.4f}."
    )


def map_table(ap: pd.DataFrame, labels: Labels, reproduced: Reproduced) -> Built:
    """`ap` holds one data set and one N."""
    dataset = ap["dataset"].iloc[0]
    n = int(ap["n"].iloc[0])
    paper = counterpart(dataset, origin_of(ap), reproduced).get("maps", {}).get(n, {})
    weightings = labels.weightings(ap["method"])
    rows = []
    for selection, section in labelled(labels.selections, ap["selection"]).items():
        for kernel in in_order(KERNELS, ap["kernel"]):
            own = where(ap, selection=selection, kernel=kernel)
            label = f"{_ROW_LETTERS[kernel]} {KERNELS[kernel]}"
            cells = _cells(own, list(weightings), paper.get(selection, {}).get(kernel, []))
            rows.append(Row([label, *cells], origin_of(ap), section, measures.flagged(own)))
    columns = [
        Column("Kernel"),
        Column("Size", 0),
        Column("MAP", 4, "SVM"),
        *(column._replace(group=label) for label in weightings.values() for column in _MEASURES),
    ]
    over_seeds = " Each is taken per seed, and s.d. is the MAP's spread over seeds."
    notes = [
        "Size: the real mean size of the training sets. C: the mean gain in a concept's AP over the SVM. "
        "Median: the median gain. D: the share of concepts that gain."
        + (over_seeds if ap["seed"].nunique() > 1 else ""),
        *(change_notes(reproduced[dataset]) if paper else []),
    ]
    name = map_table_name(dataset, n)
    title = TABLE_TITLES.get(name, "Detectors")
    return build(Table(name, title, _caption(ap), columns, rows, notes, "Selection"))
