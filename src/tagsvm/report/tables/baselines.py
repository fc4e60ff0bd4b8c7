"""The tables of baselines, of single features and of similarities, each with paired tests."""

import pandas as pd

from tagsvm.report import comparisons, measures
from tagsvm.report.comparisons import Comparison
from tagsvm.report.labels import Labels
from tagsvm.report.records import by_dataset, name_of, origin_of, where
from tagsvm.report.statistics import paired
from tagsvm.report.tables.estimates import estimate_cells, estimate_columns, estimate_note
from tagsvm.report.tables.files import Built, build
from tagsvm.report.tables.model import Cell, Column, Number, Row, Table, numbers, with_best

_BEST_CELL = "The best cell is picked on the test images, which favours it."
_LEFT_OUT = "A recipe that the data does not allow, such as zero-shot without a text model, has no row."
_RECIPES = {
    "refined": (
        "This is tagsvm's own recipe, not the paper's: a kernel regression on the whole pool, whose targets "
        "come from all of a photo's tags."
    ),
    "paper": "This is the paper's method at one fixed cell, as tagsvm train runs it.",
    "logistic": "Photos tagged with the concept's name are the positives, and all others the negatives.",
    "neighbour_voting": "A photo scores by how many of its nearest neighbours in the pool carry the tag.",
    "zero_shot": "The model compares each photo with the concept as text, and learns nothing from tags.",
    "ceiling": "It learns from the pool's true labels, so it is no rival but shows what noisy tags cost.",
}


def comparison_table(name: str, caption: str, heading: str, gain: str, compared: list[Comparison]) -> Table:
    rows = [
        Row([one.label, Number(one.map), *estimate_cells(one.gain)], origin, title, one.flags)
        for title, origin, rankers in compared
        for one in rankers
    ]
    columns = [Column(heading), Column("MAP", 4), *estimate_columns(gain)]
    return Table(name, name.capitalize(), caption, columns, rows, [estimate_note("the rows under a heading")])


def baselines_table(baselines: pd.DataFrame, ap: pd.DataFrame, labels: Labels) -> Table:
    caption = "Other ways to make a detector, on the same features and test images."
    compared = comparisons.baselines(baselines, ap, labels)
    table = comparison_table("baselines", caption, "Detector", "Gain over the best cell", compared)
    used = set(baselines["method"])
    glosses = [f"{labels.recipes[name].text}. {gloss}" for name, gloss in _RECIPES.items() if name in used]
    table.notes[:0] = [*glosses, _BEST_CELL, _LEFT_OUT]
    return table


def features_table(feature_ap: pd.DataFrame, ap: pd.DataFrame) -> Table:
    caption = (
        "Each feature alone, and late fusion, which averages their scores. MAPs are means over selections, "
        "methods and N. Fusion pays if every gain is negative."
    )
    return comparison_table(
        "features", caption, "Feature", "Gain over fusion", comparisons.features(feature_ap, ap)
    )


def similarities_table(tag_ap: pd.DataFrame, labels: Labels) -> Table:
    caption = "Table II's rankings by tags alone, under equation 17."
    return comparison_table(
        "similarities", caption, "Similarity", "Gain over CR", comparisons.similarities(tag_ap, labels)
    )


def refined_table(baselines: pd.DataFrame, ap: pd.DataFrame, labels: Labels) -> Built:
    """A row for each data set on which the refined recipe ran."""
    rows = []
    for dataset, own in by_dataset(where(baselines, method="refined")).items():
        label, best = comparisons.best_cell(where(ap, dataset=dataset), labels)
        papers, refined = map(measures.concept_aps, (best, own))
        cells: list[Cell] = [
            label,
            Number(measures.mean_size(best)),
            *with_best(numbers([papers.mean(), refined.mean()])),
            *estimate_cells(paired(refined - papers)),
        ]
        rows.append(Row(cells, origin_of(own), name_of(own), measures.flagged(pd.concat([own, best]))))
    columns = [
        Column("The paper's best cell"),
        Column("Size", 0),
        *(Column(label, 4, "MAP") for label in ("That cell", "Refined")),
        *estimate_columns("Gain"),
    ]
    caption = "Not in the paper: the refined recipe, on the same features and test images."
    notes = [f"{_BEST_CELL} Size: its mean training-set size.", estimate_note("this one test")]
    return build(Table("refined", "Refined recipe", caption, columns, rows, notes))
