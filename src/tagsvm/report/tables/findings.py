"""What the paper lacks: tests of the gains and claims, and how near its numbers this run comes."""

import math
from collections.abc import Iterable
from statistics import median

from tagsvm.report import measures
from tagsvm.report.claims import RULE, Finding
from tagsvm.report.names import KERNELS, METHODS, SELECTIONS, WEIGHTED, in_order
from tagsvm.report.results import Results
from tagsvm.report.statistics import FEWEST_CONCEPTS, LEVEL, Estimate, holm, paired
from tagsvm.report.tables.model import Cell, Column, Number, Row, Table, numbers

CLOSE = 10  # percent

ESTIMATE_COLUMNS = [
    *(Column(label, 4, signed=True) for label in ("Mean", "Low", "High")),
    Column("p", 3, floor=0.001),
]
INTERVAL = "Low and High bound the 95% confidence interval over concepts, which is not corrected."


def estimate_cells(estimate: Estimate) -> list[Number]:
    """Under `ESTIMATE_COLUMNS`."""
    return [
        Number(estimate.mean, best=bool(estimate.sign)),
        *numbers([estimate.low, estimate.high, estimate.p]),
    ]


def _gain_rows(results: Results) -> list[Row]:
    ap = results.ap
    cells = {
        (n, selection, kernel): ap[(ap["n"] == n) & (ap["selection"] == selection) & (ap["kernel"] == kernel)]
        for n in sorted(set(ap["n"]))
        for selection in in_order(SELECTIONS, ap["selection"])
        for kernel in in_order(KERNELS, ap["kernel"])
    }
    means = [measures.by_method(own).groupby("concept").mean() for own in cells.values()]
    estimates = iter(holm([paired(aps[method] - aps["svm"]) for aps in means for method in WEIGHTED]))
    return [
        Row(
            [
                f"{SELECTIONS[selection]}, {KERNELS[kernel]}",
                *(cell for _ in WEIGHTED for cell in estimate_cells(next(estimates))),
            ],
            results.origin,
            f"{results.name}, N = {n:,}",
            measures.flagged(own),
        )
        for (n, selection, kernel), own in cells.items()
    ]


def gains_table(datasets: Iterable[Results]) -> Table:
    """Every gain of the MAP tables, with its interval and test."""
    columns = [
        Column("Training"),
        *(one._replace(group=f"{METHODS[method]} − SVM") for method in WEIGHTED for one in ESTIMATE_COLUMNS),
    ]
    note = (
        f"{INTERVAL} p is from a two-sided paired t-test, with Holm's correction over all gains of the data "
        f"set; bold marks p < {LEVEL}. APs are first averaged over any seeds. A test needs at least "
        f"{FEWEST_CONCEPTS} concepts."
    )
    rows = [row for results in datasets for row in _gain_rows(results)]
    return Table("gains", "Gains", "The gain in MAP over the plain SVM.", columns, rows, [note])


def claims_table(datasets: Iterable[tuple[Results, list[Finding]]]) -> Table:
    """A row for each comparison behind a verdict."""
    rows = []
    for results, findings in datasets:
        for finding in findings:
            for label, estimate in (finding.estimates or {finding.reason: Estimate(0, math.nan)}).items():
                cells: list[Cell] = [finding.claim.key, finding.verdict, label, Number(estimate.concepts)]
                rows.append(Row([*cells, *estimate_cells(estimate)], results.origin, results.name))
    columns = [
        Column("Claim"),
        Column("Verdict"),
        Column("Comparison"),
        Column("Concepts", 0),
        *ESTIMATE_COLUMNS,
    ]
    return Table("claims", "Claims", "The comparisons behind each verdict.", columns, rows, [RULE, INTERVAL])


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
