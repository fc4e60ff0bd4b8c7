"""Table VIII: tag-trained detectors against detectors from another domain."""

import math
from pathlib import Path

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.names import METHODS, SELECTIONS, counted, dataset_name, in_order
from tagsvm.report.paper import Scope, change_notes, counterpart, printed
from tagsvm.report.tables.detectors import mean_size
from tagsvm.report.tables.files import write_tables
from tagsvm.report.tables.model import Column, Number, Row, Table, numbers, with_best
from tagsvm.study.job import Job
from tagsvm.study.records import read_records

_MAP_COLUMNS = [Column(label, 4, "Trained from tags") for label in METHODS.values()]


def cross_domain_table(ap: pd.DataFrame, baseline: pd.DataFrame, source: str | None, scope: Scope) -> Table:
    """`source` names the data set that the baseline was trained on; None for model files."""
    dataset, n, origin = ap["dataset"].iloc[0], int(ap["n"].iloc[0]), measures.origin_of(ap)
    paper = counterpart(dataset, origin, scope).get("cross_domain", {})
    if source or (paper.get("concepts"), paper.get("n")) != (len(baseline), n):
        paper = {}
    shown_origin = "generated" if (baseline["origin"] == "generated").any() else origin
    rows = []
    for selection in in_order(SELECTIONS, ap["selection"]):
        own = ap[ap["selection"] == selection]
        maps = measures.by_method(own).groupby("seed").mean()
        theirs = paper["maps"][selection] if paper else [math.nan] * len(METHODS)
        cells = [
            Number(maps[one].mean(), value, maps[one].std())
            for one, value in zip(METHODS, theirs, strict=True)
        ]
        cells.append(Number(baseline["ap"].mean(), paper.get("baseline", math.nan)))
        flags = measures.flagged(pd.concat([own, baseline]))
        rows.append(
            Row([SELECTIONS[selection], mean_size(own), *with_best(cells)], shown_origin, flags=flags)
        )
    trained = f"an SVM on the manual labels of {source}" if source else "the given LIBSVM model files"
    caption = (
        f"{dataset_name(dataset, origin)}, N = {n:,}, RBF kernel: MAP over "
        f"{counted(baseline['ap'].count(), 'common concept')}. The cross-domain detectors are {trained}."
    )
    notes = ["Size: the real mean size of the tag-trained detectors' training sets."]
    if paper:
        notes += [
            "The paper's values apply if the models and features are VIREO-374's.",
            *change_notes(scope),
        ]
    columns = [Column("Selection"), Column("Size", 0), *_MAP_COLUMNS, Column("Cross-domain", 4)]
    return Table("table8", "Table VIII", caption, columns, rows, notes)


def printed_table() -> Table:
    """The paper's own Table VIII, for a study that has no baseline."""
    paper = printed()["mirflickr"]["cross_domain"]
    rows = [
        Row([label, *numbers([*paper["maps"][selection], paper["baseline"]])], "paper")
        for selection, label in SELECTIONS.items()
    ]
    caption = (
        f"Not computed in this study. The paper gives these MAPs for {paper['concepts']} concepts of "
        f"MIR FLICKR, N = {paper['n']:,}."
    )
    needed = (
        "To compute it, give VIREO-374's LIBSVM model files in cross_domain.models and the images' features "
        "in cross_domain.feature_file, or name a labelled collection in cross_domain.source. Either way, "
        "list the common concepts in cross_domain.concepts."
    )
    columns = [Column("Selection"), *_MAP_COLUMNS, Column("VIREO-374", 4)]
    return Table("table8", "Table VIII, as the paper prints it", caption, columns, rows, [needed])


def run(job: Job, evaluations: list[Path], baseline: Path, source: str | None, scope: Scope) -> None:
    ap, others = read_records("ap", evaluations), read_records("baseline", [baseline])
    write_tables(job, [cross_domain_table(ap, others, source, scope)])
