"""The verdicts as tables, and how near the paper's numbers this run comes."""

import math
from collections.abc import Iterable, Iterator
from statistics import median

from tagsvm.report.claims.verdicts import RULE, Finding, Judged
from tagsvm.report.statistics import Estimate
from tagsvm.report.tables.estimates import estimate_cells, estimate_columns, estimate_note
from tagsvm.report.tables.model import MISSING, Cell, Column, Number, Row, Table, numbers

CLOSE = 10  # percent


def _findings(judged: Judged) -> Iterator[tuple[str, Finding]]:
    for claim, published, controlled in judged.verdicts:
        yield claim.key, published
        if controlled:
            yield f"{claim.key} (controlled)", controlled


def verdicts_table(datasets: list[Judged]) -> Table:
    """Each verdict with its sentence."""
    rows = [
        Row(
            [key, finding.verdict, f"{finding.sentence} {finding.remark}".strip()], judged.origin, judged.name
        )
        for judged in datasets
        for key, finding in _findings(judged)
    ]
    columns = [Column("Claim"), Column("Verdict"), Column("Finding")]
    return Table("verdicts", "Verdicts", "What the study found of each claim.", columns, rows, [RULE])


def brief_verdicts_table(datasets: list[Judged]) -> Table:
    """For a terminal."""
    rows = [
        Row(
            [claim.statement, published.verdict, controlled.verdict if controlled else MISSING],
            judged.origin,
            judged.name,
        )
        for judged in datasets
        for claim, published, controlled in judged.verdicts
    ]
    columns = [Column("Claim"), Column("As in the paper"), Column("Controlled")]
    return Table("verdicts", "Verdicts", "report.html gives the evidence.", columns, rows)


def claims_table(datasets: list[Judged]) -> Table:
    """A row for each comparison behind a verdict."""
    rows = []
    for judged in datasets:
        for key, finding in _findings(judged):
            for label, estimate in (finding.estimates or {finding.sentence: Estimate(0, math.nan)}).items():
                cells: list[Cell] = [key, finding.verdict, label, Number(estimate.concepts)]
                rows.append(Row([*cells, *estimate_cells(estimate)], judged.origin, judged.name))
    columns = [
        *map(Column, ("Claim", "Verdict", "Comparison")),
        Column("Concepts", 0),
        *estimate_columns(),
    ]
    notes = [estimate_note("the verdict's comparisons")]
    return Table("claims", "Claims", "The comparisons behind each verdict.", columns, rows, notes)


def agreement_table(tables: Iterable[Table]) -> Table | None:
    """How near the paper's MAPs and divergences the tables come. None if none may be compared."""
    rows = []
    for table in tables:
        cells = [
            cell
            for row in table.rows
            for column, cell in zip(table.columns, row.cells, strict=True)
            if column.digits == 4 and isinstance(cell, Number) and not math.isnan(cell.difference)
        ]
        # Section 4.3's shifts lie around 0, where a relative difference means nothing.
        if cells and table.name != "thresholds":
            relative = [100 * cell.difference / cell.paper for cell in cells]
            typical = median(map(abs, relative))
            verdict = "close" if typical <= CLOSE else "differs"
            values = numbers([len(cells), typical, min(relative), max(relative)])
            rows.append(Row([table.title, verdict, *values], "official"))
    columns = [
        *(Column("Table"), Column("Verdict"), Column("Values", 0)),
        Column("Median size", 1, "Difference from the paper", "%"),
        *(Column(label, 1, "Difference from the paper", "%", signed=True) for label in ("Lowest", "Highest")),
    ]
    caption = f"A table is close if its MAPs or divergences are off by a median of {CLOSE}% or less."
    return Table("agreement", "The paper's numbers", caption, columns, rows) if rows else None
