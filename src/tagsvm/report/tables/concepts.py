"""Each concept on its own: why the MAPs are what they are."""

from collections.abc import Iterator

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import KERNELS, in_order
from tagsvm.report.records import Records, name_of, origin_of, where
from tagsvm.report.tables.model import MISSING, Cell, Column, Row, Table, numbers, with_best


def words_and_thresholds(records: Records, similarity: str) -> Table:
    """`records` are of one data set."""
    tag_aps = measures.tag_aps(records.tag_ap)[similarity]
    rows = [
        Row(
            [
                *(one["concept"], one["terms"], one["words"] or MISSING),
                *numbers([one["matches"], one["threshold"], one["positives"], tag_aps[one["concept"]]]),
            ],
            one["origin"],
            flags={flag: [one["concept"]] for flag in one["flags"].split()},
        )
        for one in records.concepts.to_dict("records")
    ]
    columns = [
        *(Column("Concept"), Column("Terms"), Column("Words")),
        *(Column("Matches", 0), Column("Threshold", 4), Column("Positives", 0), Column("Tag AP", 4)),
    ]
    note = (
        "Terms: the words given for the concept. Words: the stems that they expand to. Matches: pool images "
        "tagged with the concept. Positives: pool images whose score is over the threshold. Tag AP: the "
        "average precision of ranking by tags alone, on the pool or, if that has no labels, on all labelled "
        "images."
    )
    caption = "Each concept's words, and its threshold with the first seed."
    return Table("concepts", name_of(records.concepts), caption, columns, rows, [note])


def _concept_rows(ap: pd.DataFrame, section: str, weightings: list[str]) -> Iterator[Row]:
    sets = ap.groupby("concept", sort=False)[["size", "positives", "label_error", "prior"]].mean()
    aps = measures.method_aps(ap).to_dict("index")
    flags = measures.flagged(ap)
    origin = origin_of(ap)
    for concept, size, positives, wrong, prior in sets.itertuples():
        own = aps[concept]
        cells: list[Cell] = [
            concept,
            *numbers([size, positives, 100 * wrong, prior]),
            *with_best(numbers(own[method] for method in ("svm", *weightings))),
            *numbers(own[method] - own["svm"] for method in weightings),
        ]
        raised = {flag: [concept] for flag, concepts in flags.items() if concept in concepts}
        yield Row(cells, origin, section, raised)


def training_and_aps(ap: pd.DataFrame, labels: Labels) -> Iterator[Table]:
    """A table for each N and selection of one data set."""
    weightings = labels.weightings(ap["method"])
    columns = [
        Column("Concept"),
        *(Column(label, 0, "Training set") for label in ("Size", "Positives")),
        Column("Wrong", 1, "Training set", "%"),
        Column("Prior", 4),
        *(Column(label, 4, "AP") for label in ("SVM", *weightings.values())),
        *(Column(label, 4, "Gain over SVM", signed=True) for label in weightings.values()),
    ]
    note = (
        "Wrong: the share of training labels that true labels contradict. Prior: the share of test images "
        "that show the concept, which is the AP of a constant ranking. All are means over any seeds."
    )
    for n in sorted(set(ap["n"])):
        for selection, label in labelled(labels.selections, ap["selection"]).items():
            own = where(ap, n=n, selection=selection)
            rows = [
                row
                for kernel in in_order(KERNELS, own["kernel"])
                for row in _concept_rows(
                    where(own, kernel=kernel), f"{KERNELS[kernel].capitalize()} kernel", list(weightings)
                )
            ]
            title = f"{name_of(ap)}, N = {n:,}, {label} selection"
            yield Table("training", title, "Each concept's training set and APs.", columns, rows, [note])
