"""The refined recipe beside the best cell of the paper's."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.names import KERNELS, METHODS, SELECTIONS, dataset_name
from tagsvm.report.statistics import paired
from tagsvm.report.tables.detectors import mean_size
from tagsvm.report.tables.files import write_tables
from tagsvm.report.tables.findings import ESTIMATE_COLUMNS, INTERVAL, estimate_cells
from tagsvm.report.tables.model import Cell, Column, Row, Table, numbers, with_best
from tagsvm.study.job import Job
from tagsvm.study.records import read_records


def _best_cell(ap: pd.DataFrame) -> pd.DataFrame:
    """The records of the cell with the highest MAP; of the first, if none has a MAP."""
    cells = ap.groupby(["selection", "kernel", "method", "n"])
    return cells.get_group(cells["ap"].mean().fillna(0).idxmax())


def _rows(refined: pd.DataFrame, ap: pd.DataFrame) -> Iterator[Row]:
    for dataset, own in refined.groupby("dataset", sort=False):
        best, origin = _best_cell(ap[ap["dataset"] == dataset]), measures.origin_of(own)
        cell = best.iloc[0]
        label = f"{SELECTIONS[cell['selection']]}, {KERNELS[cell['kernel']]}, {METHODS[cell['method']]}"
        theirs, ours = (records.groupby("concept")["ap"].mean() for records in (best, own))
        cells: list[Cell] = [f"{label}, N = {cell['n']:,}", mean_size(best)]
        cells += [*with_best(numbers([theirs.mean(), ours.mean()])), *estimate_cells(paired(ours - theirs))]
        yield Row(cells, origin, dataset_name(dataset, origin), measures.flagged(pd.concat([own, best])))


def refined_table(refined: pd.DataFrame, ap: pd.DataFrame) -> Table:
    """A row for each data set of `refined`."""
    columns = [
        *(Column("The paper's best cell"), Column("Size", 0)),
        *(Column(label, 4, "MAP") for label in ("That cell", "Refined")),
        *(column._replace(group="Gain") for column in ESTIMATE_COLUMNS),
    ]
    caption = "Not in the paper: the refined recipe, on the same features and test images."
    notes = [
        "The best cell is picked on the test images, which favours it. Size: its mean training-set size.",
        f"{INTERVAL} p is from a two-sided paired t-test.",
    ]
    return Table("refined", "Refined recipe", caption, columns, list(_rows(refined, ap)), notes)


def run(job: Job, refined: list[Path], evaluations: list[Path]) -> None:
    write_tables(job, [refined_table(read_records("refined", refined), read_records("ap", evaluations))])
