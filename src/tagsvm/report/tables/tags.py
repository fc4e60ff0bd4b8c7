"""Tables I to III and section 4.3's statistics: what tags alone can show."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.names import FAMILIES, METRICS, SIDES, counted, dataset_name
from tagsvm.report.paper import Scope, change_notes, counterpart, printed
from tagsvm.report.tables.files import write_tables
from tagsvm.report.tables.model import MISSING, Column, Number, Row, Table, numbers, with_best
from tagsvm.study.job import Job
from tagsvm.study.records import read_records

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


def _parts(records: pd.DataFrame, scopes: dict[str, Scope]) -> Iterator[_Part]:
    for dataset, own in records.groupby("dataset", sort=False):
        origin, scope = measures.origin_of(own), scopes[dataset]
        paper = counterpart(dataset, origin, scope)
        yield _Part(dataset_name(dataset, origin), origin, own, paper, change_notes(scope) if paper else [])


def _measured(parts: list[_Part], column: str) -> tuple[list[_Part], list[str]]:
    """The parts that have a value in a column (all, if none has), and the notes on them."""
    kept = [part for part in parts if part.records[column].notna().any()]
    notes = [note for part in kept for note in part.notes] + [
        f"Not measured for {part.label}: this needs true labels in the pool, and a concept with a fit."
        for part in parts
        if part.records[column].isna().all()
    ]
    return kept or parts, notes


def words_table(concepts: pd.DataFrame, scopes: dict[str, Scope]) -> Table:
    """Table I, for the paper's concept or each data set's first."""
    rows, example = [], printed()["nuswide"]["words"]["concept"]
    for part in _parts(concepts, scopes):
        shown = part.records.sort_values("concept", key=lambda names: names != example, kind="stable")[:1]
        one, paper = shown.iloc[0], part.paper.get("words")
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


def ranking_table(tag_ap: pd.DataFrame, scopes: dict[str, Scope]) -> Table:
    """Table II."""
    rows, notes = [], list[str]()
    for part in _parts(tag_ap, scopes):
        records, notes = part.records, notes + part.notes
        maps = records.groupby("metric").mean(numeric_only=True).reindex(list(METRICS))
        in_pool = records["ap"].notna().any()
        sets = {"": "Development set"} if in_pool else {}
        if not in_pool or not records["prior"].equals(records["prior_all"]):
            sets["_all"] = "All labelled images"
        for suffix, images in sets.items():
            measured = records[records[f"ap{suffix}"].notna()]
            # A pool without labels flags every concept, which says nothing of the labelled images.
            flags = measures.flagged(records) | {"no_positive": [*records.drop(measured.index)["concept"]]}
            flags = {flag: list(dict.fromkeys(names)) for flag, names in flags.items() if names}
            section = f"{part.label}, {images.lower()}: {counted(measured['concept'].nunique(), 'concept')}"
            baselines = numbers(maps[f"{name}{suffix}"].iloc[0] for name in ("ap_name", "prior"))
            for equation, column in (("Equation 17", "ap"), ("Equation 14", "ap_eq14")):
                paper = part.paper.get("tag_map") if f"{column}{suffix}" == "ap" else None
                cells = numbers(maps[f"{column}{suffix}"], paper and [paper[metric] for metric in METRICS])
                rows.append(Row([equation, *with_best(cells), *baselines], part.origin, section, flags))
    columns = [
        Column("Relevance"),
        *(Column(label, 4, "Similarity") for label in METRICS.values()),
        *(Column(label, 4, "Baseline") for label in ("Name", "Prior")),
    ]
    notes.append("Name ranks by whether the concept's name is a tag. Prior is the MAP of a constant ranking.")
    return Table("table2", "Table II", "MAP of the ranking by tags alone.", columns, rows, notes)


def fits_table(concepts: pd.DataFrame, scopes: dict[str, Scope]) -> Table:
    """Table III."""
    parts, notes = _measured(list(_parts(concepts, scopes)), "js_relevant_gaussian")
    rows = []
    for part in parts:
        sides = [measures.divergences(part.records, side) for side in SIDES]
        flags = measures.flagged(part.records)
        for family, label in FAMILIES.items():
            votes = [(one.idxmin(axis=1) == family).sum() if len(one) else float("nan") for one in sides]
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


def thresholds_table(concepts: pd.DataFrame, scopes: dict[str, Scope]) -> Table:
    """Section 4.3's five statistics."""
    parts, notes = _measured(list(_parts(concepts, scopes)), "lambda_a")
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


def tag_tables(tag_ap: pd.DataFrame, concepts: pd.DataFrame, scopes: dict[str, Scope]) -> list[Table]:
    return [
        words_table(concepts, scopes),
        ranking_table(tag_ap, scopes),
        fits_table(concepts, scopes),
        thresholds_table(concepts, scopes),
    ]


def run(job: Job, rankings: list[Path], diagnostics: list[Path], scopes: dict[str, Scope]) -> None:
    write_tables(
        job, tag_tables(read_records("tag_ap", rankings), read_records("concepts", diagnostics), scopes)
    )
