"""Tables I to III and section 4.3's statistics: what tags alone can show."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import FAMILIES, SIDES, counted
from tagsvm.report.paper import Reproduced, change_notes, counterpart, printed
from tagsvm.report.records import by_dataset, name_of, origin_of
from tagsvm.report.tables.files import Built, build
from tagsvm.report.tables.model import MISSING, Column, Number, Row, Table, numbers, with_best

THRESHOLD_COLUMNS = [
    *(
        Column(label, 4, group)
        for group in ("Shift by λ_b", "Shift over the range")
        for label in ("Mean", "S.d.")
    ),
    Column("Score range", 4),
]


class _Part(NamedTuple):
    """One data set's share of a table."""

    label: str
    origin: str
    records: pd.DataFrame
    paper: dict[str, Any]
    notes: list[str]


def _parts(records: pd.DataFrame, reproduced: Reproduced) -> Iterator[_Part]:
    for dataset, own in by_dataset(records).items():
        paper = counterpart(dataset, origin_of(own), reproduced)
        notes = change_notes(reproduced[dataset]) if paper else []
        yield _Part(name_of(own), origin_of(own), own, paper, notes)


def _measured(parts: list[_Part], column: str) -> tuple[list[_Part], list[str]]:
    """The parts that have a value in a column (all, if none has), and the notes on them."""
    kept = [part for part in parts if part.records[column].notna().any()]
    notes = [note for part in kept for note in part.notes] + [
        f"Not measured for {part.label}: this needs true labels in the pool, and a concept with a fit."
        for part in parts
        if part.records[column].isna().all()
    ]
    return kept or parts, notes


def words_table(concepts: pd.DataFrame, reproduced: Reproduced) -> Table:
    """Table I, for the paper's concept or each data set's first."""
    rows = []
    example = printed()["nuswide"]["words"]["concept"]
    for part in _parts(concepts, reproduced):
        shown = part.records.sort_values("concept", key=lambda names: names != example, kind="stable")[:1]
        one = shown.iloc[0]
        paper = part.paper.get("words")
        lines = {"Concept word": one["concept"], "Concept terms": one["terms"]}
        lines |= {"Concept terms, paper": ", ".join(paper["terms"])} if paper else {}
        lines["Concept words W"] = one["words"] or MISSING
        if paper:
            different = sorted(set(paper["words"]) ^ set(one["words"].split(", ")))
            lines["Concept words W, paper"] = ", ".join(sorted(paper["words"]))
            lines["In one list only"] = ", ".join(different) or "none"
        rows += [Row([label, text], part.origin, part.label) for label, text in lines.items()]
        rows[-len(lines)].flags = measures.flagged(shown)
    caption = "A concept, its terms, and the stems that they expand to."
    return Table("table1", "Table I", caption, [Column("Item"), Column("Words")], rows)


def _maps(tag_ap: pd.DataFrame) -> pd.DataFrame:
    """(metrics, measures). A tag scorer has no equation 14, except for concepts that nothing can score."""
    by_metric = tag_ap.groupby("metric")
    maps = by_metric.mean(numeric_only=True)
    return maps.where(by_metric.count().eq(by_metric.size(), axis=0))


def ranking_table(tag_ap: pd.DataFrame, labels: Labels, reproduced: Reproduced) -> Table:
    """Table II."""
    metrics = labelled(labels.metrics, tag_ap["metric"])
    rows = []
    notes = []
    for part in _parts(tag_ap, reproduced):
        records = part.records
        notes += part.notes
        in_pool = records["ap"].notna().any()
        sets = {"": "Development set"} if in_pool else {}
        if not in_pool or not records["prior"].equals(records["prior_all"]):
            sets["_all"] = "All labelled images"
        for suffix, images in sets.items():
            measured = records[records[f"ap{suffix}"].notna()]
            maps = _maps(measured).reindex(list(metrics))
            flags = measures.flagged(measures.tag_rankings(records, f"ap{suffix}"))
            section = f"{part.label}, {images.lower()}: {counted(measured['concept'].nunique(), 'concept')}"
            baselines = numbers(maps[f"{name}{suffix}"].iloc[0] for name in ("ap_name", "prior"))
            for equation, column in (("Equation 17", "ap"), ("Equation 14", "ap_eq14")):
                paper = part.paper.get("tag_map", {}) if f"{column}{suffix}" == "ap" else {}
                cells = numbers(maps[f"{column}{suffix}"], [paper.get(name, math.nan) for name in metrics])
                rows.append(Row([equation, *with_best(cells), *baselines], part.origin, section, flags))
    columns = [
        Column("Relevance"),
        *(Column(label, 4, "Similarity") for label in metrics.values()),
        *(Column(label, 4, "Baseline") for label in ("Name", "Prior")),
    ]
    notes.append(
        "Name ranks by whether the concept's name is a tag. Prior is the mean share of images that show a "
        "concept, which is the MAP of a constant ranking. The development set is the pool."
    )
    return Table("table2", "Table II", "MAP of the ranking by tags alone.", columns, rows, notes)


def fits_table(concepts: pd.DataFrame, reproduced: Reproduced) -> Table:
    """Table III."""
    parts, notes = _measured(list(_parts(concepts, reproduced)), "js_relevant_gaussian")
    rows = []
    for part in parts:
        sides = [measures.divergences(part.records, side) for side in SIDES]
        flags = measures.flagged(part.records)
        for family, label in FAMILIES.items():
            votes = [(one.idxmin(axis=1) == family).sum() if len(one) else math.nan for one in sides]
            cells = numbers(
                [*(one[family].mean() for one in sides), *votes], part.paper.get("fits", {}).get(family)
            )
            rows.append(Row([label, *cells], part.origin, part.label, flags))
    columns = [
        Column("Family"),
        *(Column(side, 4, "Mean divergence") for side in SIDES.values()),
        *(Column(side, 0, "Best fit, concepts") for side in SIDES.values()),
    ]
    caption = (
        "Jensen-Shannon divergence, in bits, between each fit to the tag matches and the histogram by true "
        "labels; and the number of concepts that each family fits best."
    )
    notes.append("A concept counts only where all three families could be fitted.")
    return Table("table3", "Table III", caption, columns, rows, notes)


def thresholds_table(concepts: pd.DataFrame, reproduced: Reproduced) -> Table:
    """Section 4.3's five statistics."""
    parts, notes = _measured(list(_parts(concepts, reproduced)), "lambda_a")
    rows = [
        Row(
            [
                part.label,
                Number(measures.threshold_shifts(part.records)["estimate"].count()),
                *numbers(measures.threshold_statistics(part.records), part.paper.get("thresholds")),
            ],
            part.origin,
            flags=measures.flagged(part.records),
        )
        for part in parts
    ]
    caption = (
        "How far the threshold moves from its place at λ_a, the odds by true labels: with λ_b, the odds by "
        "tags, and on average over a range of λ. Means and deviations are over concepts."
    )
    notes.append("A λ at which p never passes 0.5 has no threshold, and is left out.")
    columns = [Column("Data set"), Column("Concepts", 0), *THRESHOLD_COLUMNS]
    return Table("thresholds", "Section 4.3", caption, columns, rows, notes)


def tag_tables(tag_ap: pd.DataFrame, concepts: pd.DataFrame, labels: Labels, reproduced: Reproduced) -> Built:
    return build(
        words_table(concepts, reproduced),
        ranking_table(tag_ap, labels, reproduced),
        fits_table(concepts, reproduced),
        thresholds_table(concepts, reproduced),
    )
