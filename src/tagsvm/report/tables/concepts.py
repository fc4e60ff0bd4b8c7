"""Each concept on its own: why the MAPs are what they are."""

from collections.abc import Iterator

from tagsvm.report import measures
from tagsvm.report.names import KERNELS, METHODS, SELECTIONS, in_order
from tagsvm.report.results import Results
from tagsvm.report.tables.model import MISSING, Column, Row, Table, numbers, with_best


def words_and_thresholds(results: Results, similarity: str) -> Table:
    """`results` are of one data set."""
    tag_aps = measures.tag_aps(results.tag_ap)[similarity]
    rows = [
        Row(
            [
                *(one["concept"], one["terms"], one["words"] or MISSING),
                *numbers([one["matches"], one["threshold"], one["positives"], tag_aps[one["concept"]]]),
            ],
            results.origin,
            flags={flag: [one["concept"]] for flag in one["flags"].split()},
        )
        for one in results.concepts.to_dict("records")
    ]
    columns = [
        *(Column("Concept"), Column("Terms"), Column("Words")),
        *(Column("Matches", 0), Column("Threshold", 4), Column("Positives", 0), Column("Tag AP", 4)),
    ]
    note = "Matches: pool images tagged with the concept. Positives: pool images over the threshold."
    return Table(
        "concepts",
        results.name,
        "Each concept's words, and its threshold with the first seed.",
        columns,
        rows,
        [note],
    )


def training_and_aps(results: Results) -> Iterator[Table]:
    """A table for each N and selection of one data set."""
    ap = results.ap
    cells = [(kernel, method) for kernel in in_order(KERNELS, ap["kernel"]) for method in METHODS]
    columns = [
        Column("Concept"),
        *(Column(label, 0, "Training set") for label in ("Size", "Positives")),
        Column("Wrong", 1, "Training set", "%"),
        Column("Prior", 4),
        *(Column(METHODS[method], 4, f"AP, {KERNELS[kernel]}") for kernel, method in cells),
    ]
    note = "Wrong: the share of training labels that true labels contradict. All are means over any seeds."
    for n in sorted(set(ap["n"])):
        for selection in in_order(SELECTIONS, ap["selection"]):
            own = ap[(ap["n"] == n) & (ap["selection"] == selection)]
            sets = own.groupby("concept", sort=False)[["size", "positives", "label_error", "prior"]].mean()
            aps, flags = (
                own.groupby(["concept", "kernel", "method"])["ap"].mean().to_dict(),
                measures.flagged(own),
            )
            rows = []
            for concept, size, positives, wrong, prior in sets.itertuples():
                values = numbers(aps[concept, *cell] for cell in cells)
                by_kernel = [
                    with_best(values[at : at + len(METHODS)]) for at in range(0, len(cells), len(METHODS))
                ]
                described = numbers([size, positives, 100 * wrong, prior])
                raised = {flag: [concept] for flag, concepts in flags.items() if concept in concepts}
                shown = [concept, *described, *(cell for three in by_kernel for cell in three)]
                rows.append(Row(shown, results.origin, flags=raised))
            title = f"{results.name}, N = {n:,}, {SELECTIONS[selection]} selection"
            yield Table("training", title, "Each concept's training set and APs.", columns, rows, [note])
