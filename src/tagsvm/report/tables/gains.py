"""Every gain of the MAP tables with its test, and the controls that may explain it."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.labels import Labels
from tagsvm.report.names import LOWER_COSTS
from tagsvm.report.records import by_dataset, name_of, origin_of, trainings, where, with_controls
from tagsvm.report.statistics import holm, paired
from tagsvm.report.tables.estimates import estimate_cells, estimate_columns, estimate_note
from tagsvm.report.tables.model import Cell, Column, Row, Table, numbers, with_best

_SIZES = {"as_selected": "", "equal": ", cut to equal sizes"}


class _Untested(NamedTuple):
    """A row that still lacks the tests of its differences."""

    row: Row
    differences: list[pd.Series]


def _tested(rows: list[_Untested]) -> list[Row]:
    """The rows, each with its tests appended. All are corrected together."""
    estimates = iter(holm([paired(one) for _, differences in rows for one in differences]))
    for row, differences in rows:
        row.cells += [cell for _ in differences for cell in estimate_cells(next(estimates))]
    return [row for row, _ in rows]


def _gain_rows(ap: pd.DataFrame, weightings: list[str], labels: Labels) -> Iterator[_Untested]:
    for n, training, own in trainings(ap, labels):
        aps = measures.method_aps(own)
        row = Row([training], origin_of(ap), f"{name_of(ap)}, N = {n:,}", measures.flagged(own))
        yield _Untested(row, [aps[method] - aps["svm"] for method in weightings])


def gains_table(ap: pd.DataFrame, labels: Labels) -> Table:
    weightings = labels.weightings(ap["method"])
    tests = [column for label in weightings.values() for column in estimate_columns(f"{label} − SVM")]
    rows = [
        row
        for own in by_dataset(ap).values()
        for row in _tested(list(_gain_rows(own, list(weightings), labels)))
    ]
    notes = [estimate_note("all gains of the data set")]
    caption = "The gain in MAP over the plain SVM."
    return Table("gains", "Gains", caption, [Column("Training"), *tests], rows, notes)


def _control_rows(records: pd.DataFrame, labels: Labels) -> Iterator[_Untested]:
    """Of one data set: a section for each weighting, N and kind of size."""
    weightings = labels.weightings(records["method"])
    cell = ["sizes", *measures.CELL]
    means = records.groupby([*cell, "concept", "control", "method"])["ap"].mean()
    aps_of = dict(iter(means.unstack(["control", "method"]).groupby(cell)))
    for (method, label), (sizes, remark) in product(weightings.items(), _SIZES.items()):
        relevant = where(records[records["method"].isin([method, "svm"])], sizes=sizes)
        for n, training, own in trainings(relevant, labels):
            aps = aps_of[tuple(own[column].iloc[0] for column in cell)]
            weighted = aps["none", method], aps["class_mean", method]
            plain = [aps[control, "svm"].mean() for control in ("none", *LOWER_COSTS)]
            cells: list[Cell] = [
                training,
                *numbers([measures.mean_size(own), 100 * own["label_error"].mean()]),
                *with_best(numbers([*(one.mean() for one in weighted), *plain])),
            ]
            section = f"{name_of(own)}, {label}, N = {n:,}{remark}"
            row = Row(cells, origin_of(own), section, measures.flagged(own))
            yield _Untested(row, [weighted[0] - weighted[1]])


def controls_table(ap: pd.DataFrame, controls: pd.DataFrame, labels: Labels) -> Table:
    rows = [
        row
        for own in by_dataset(with_controls(ap, controls)).values()
        for row in _tested(list(_control_rows(own, labels)))
    ]
    columns = [
        Column("Training"),
        Column("Size", 0),
        Column("Wrong", 1, unit="%"),
        *(Column(label, 4, "MAP, weighted") for label in ("Images", "Classes")),
        *(Column(label, 4, "MAP, plain SVM") for label in ("As set", *LOWER_COSTS.values())),
        *estimate_columns("Images − classes"),
    ]
    notes = [
        "Images: each image has its own weight, as in the paper. Classes: every image has the mean weight of "
        "its class. Q+ is the cost of an error on a positive image. Wrong: the share of training labels that "
        "true labels contradict. For equal sizes, each of a concept's training sets is cut at random to the "
        "size of the smallest.",
        estimate_note("the data set's rows"),
    ]
    caption = "The weights, beside controls that lower the costs without telling images apart."
    return Table("controls", "Controls", caption, columns, rows, notes)
