"""What each choice that the paper leaves open does to the results."""

import math
from collections.abc import Iterable, Iterator

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import AS_SET, FAMILIES, SIDES
from tagsvm.report.records import by_dataset, name_of, origin_of, where
from tagsvm.report.tables.files import Built, build
from tagsvm.report.tables.model import Column, Row, Table, numbers
from tagsvm.report.tables.tags import THRESHOLD_COLUMNS


def _reached(ap: pd.DataFrame, choice: str, labels: Labels) -> pd.DataFrame:
    """The records that the choice can change."""
    section = choice.partition(".")[0]
    if section in labels.selections:
        return where(ap, selection=section)
    return where(ap, kernel="nonlinear") if section == "svm" else ap


def _changes(before: pd.DataFrame, after: pd.DataFrame, methods: list[str]) -> list[float]:
    """Each method's change in MAP, the largest in one cell, and the gain of the weights before and after."""
    if after["ap"].isna().all():
        return [math.nan] * (len(methods) + 3)
    old, new = (measures.by_method(ap).groupby(["selection", "kernel"]).mean() for ap in (before, after))
    changes = (new - old)[methods]
    gains = [(maps.filter(["s_svm", "p_svm"]).mean(axis=1) - maps["svm"]).mean() for maps in (old, new)]
    return [*changes.mean(), max(changes.to_numpy().flat, key=abs), *gains]


def _map_rows(
    ap: pd.DataFrame, tag_ap: pd.DataFrame, methods: list[str], labels: Labels, similarity: str
) -> Iterator[Row]:
    """The rows of one data set."""
    tag_maps = {
        str(choice): measures.tag_aps(own)[similarity].mean()
        for choice, own in tag_ap.groupby("choice", sort=False)
    }
    for choice, tag_map in tag_maps.items():
        # Without detectors, only the relevance can change a MAP.
        section = choice.partition(".")[0]
        if section in (AS_SET, "diagnostics") or (ap.empty and section != "relevance"):
            continue
        before, after = (_reached(where(ap, choice=one), choice, labels) for one in (AS_SET, choice))
        values = [measures.mean_size(after), tag_map - tag_maps[AS_SET], *_changes(before, after, methods)]
        yield Row([choice, *numbers(values)], origin_of(tag_ap), name_of(tag_ap), measures.flagged(after))


def diagnostics_table(
    name: str, title: str, heading: str, variants: Iterable[tuple[str, pd.DataFrame]]
) -> Table:
    """A row for each label, which comes with one data set's records of concepts."""
    rows = []
    for label, concepts in variants:
        fits = [value for side in SIDES for value in measures.divergences(concepts, side).mean()]
        cells = numbers([*fits, *measures.threshold_statistics(concepts)[2:4]])
        rows.append(Row([label, *cells], origin_of(concepts), name_of(concepts), measures.flagged(concepts)))
    columns = [
        Column(heading),
        *(Column(one, 4, f"Divergence, {side}") for side in SIDES.values() for one in FAMILIES.values()),
        *THRESHOLD_COLUMNS[2:4],
    ]
    caption = "Table III's divergences and section 4.3's shift over the range of λ, under other choices."
    return Table(name, title, caption, columns, rows)


def sensitivity_tables(
    ap: pd.DataFrame, tag_ap: pd.DataFrame, concepts: pd.DataFrame, labels: Labels, similarity: str
) -> Built:
    """The records have a column `choice`: "as set", or one change such as "uniform.bins = 10"."""
    methods = labelled(labels.methods, ap["method"])
    rows = [
        row
        for dataset, own in by_dataset(tag_ap).items()
        for row in _map_rows(where(ap, dataset=dataset), own, list(methods), labels, similarity)
    ]
    columns = [
        Column("Choice"),
        Column("Size", 0),
        *(Column(label, 4, "Change in MAP", signed=True) for label in ("Tags", *methods.values(), "Largest")),
        *(Column(label, 4, "Gain of weights", signed=True) for label in ("Before", "After")),
    ]
    notes = [
        "Each row changes one choice, at the data set's smallest N. Detectors' changes are means over the "
        "cells that the choice can reach: its own selection, the non-linear kernel for a width, or else all.",
        "Size: the real mean size of those training sets. Tags: the ranking by tags alone. Largest: the "
        "largest change in one cell. Gain of weights: the mean MAP of s-SVM and p-SVM, less the SVM's.",
    ]
    caption = "The change in MAP under other readings of the paper."
    diagnosed = [
        (choice.removeprefix("diagnostics."), where(own, choice=choice))
        for own in by_dataset(concepts).values()
        for choice in own["choice"].unique()
        if choice == AS_SET or choice.startswith("diagnostics.")
    ]
    return build(
        Table("sensitivity", "Sensitivity", caption, columns, rows, notes),
        diagnostics_table("sensitivity_diagnostics", "Sensitivity of the diagnostics", "Choice", diagnosed),
    )
