"""Table VIII: tag-trained detectors against detectors from another domain."""

import math

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import counted
from tagsvm.report.paper import Reproduced, change_notes, counterpart, printed
from tagsvm.report.records import name_of, origin_of, where
from tagsvm.report.tables.files import Built, build
from tagsvm.report.tables.model import Column, Number, Row, Table, numbers, with_best

_PRINTED = ("svm", "s_svm", "p_svm")  # the order of a row in paper.yaml


def _map_columns(methods: dict[str, str]) -> list[Column]:
    return [Column(label, 4, "Trained from tags") for label in methods.values()]


def cross_domain_table(
    ap: pd.DataFrame, baseline: pd.DataFrame, source: str | None, labels: Labels, reproduced: Reproduced
) -> Built:
    """`source` names the data set that the baseline was trained on; None for model files."""
    dataset = ap["dataset"].iloc[0]
    n = int(ap["n"].iloc[0])
    paper = counterpart(dataset, origin_of(ap), reproduced).get("cross_domain", {})
    if source or (paper.get("concepts"), paper.get("n")) != (len(baseline), n):
        paper = {}
    origin = "generated" if (baseline["origin"] == "generated").any() else origin_of(ap)
    methods = labelled(labels.methods, ap["method"])
    rows = []
    for selection, label in labelled(labels.selections, ap["selection"]).items():
        own = where(ap, selection=selection)
        maps = measures.by_method(own).groupby("seed").mean()
        theirs = dict(zip(_PRINTED, paper.get("maps", {}).get(selection, []), strict=False))
        cells = [Number(maps[one].mean(), theirs.get(one, math.nan), maps[one].std()) for one in methods]
        cells.append(Number(baseline["ap"].mean(), paper.get("baseline", math.nan)))
        flags = measures.flagged(pd.concat([own, baseline]))
        rows.append(Row([label, Number(measures.mean_size(own)), *with_best(cells)], origin, flags=flags))
    trained = f"an SVM on the manual labels of {source}" if source else "the given LIBSVM model files"
    caption = (
        f"{name_of(ap)}, N = {n:,}, RBF kernel: MAP over "
        f"{counted(baseline['ap'].count(), 'common concept')}. The cross-domain detectors are {trained}."
    )
    notes = ["Size: the real mean size of the tag-trained detectors' training sets."]
    if paper:
        notes += [
            "The paper's values apply if the models and features are VIREO-374's.",
            *change_notes(reproduced[dataset]),
        ]
    columns = [Column("Selection"), Column("Size", 0), *_map_columns(methods), Column("Cross-domain", 4)]
    return build(Table("table8", "Table VIII", caption, columns, rows, notes))


def printed_table(labels: Labels) -> Table:
    """The paper's own Table VIII, for a study that has no baseline."""
    paper = printed()["mirflickr"]["cross_domain"]
    rows = [
        Row([label, *numbers([*paper["maps"][selection], paper["baseline"]])], "paper")
        for selection, label in labelled(labels.selections, paper["maps"]).items()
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
    columns = [Column("Selection"), *_map_columns(labelled(labels.methods, _PRINTED)), Column("VIREO-374", 4)]
    return Table("table8", "Table VIII, as the paper prints it", caption, columns, rows, [needed])
