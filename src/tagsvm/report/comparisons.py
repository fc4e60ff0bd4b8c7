"""Several ways to rank the same images, each set against one of them: baselines, features, similarities."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import KERNELS, in_order
from tagsvm.report.records import by_dataset, name_of, origin_of, where, without_added
from tagsvm.report.statistics import Estimate, holm, paired


class Ranker(NamedTuple):
    """`gain` is over the comparison's reference; the reference itself has none."""

    label: str
    map: float
    gain: Estimate
    flags: dict[str, list[str]]


class Comparison(NamedTuple):
    """The first ranker is the reference."""

    title: str
    origin: str
    rankers: list[Ranker]


def compare(title: str, labelled_records: Iterable[tuple[str, pd.DataFrame]]) -> Comparison:
    """Paired tests against the first, with Holm's correction."""
    names, records = zip(*labelled_records, strict=True)
    aps = [measures.concept_aps(one) for one in records]
    gains = [Estimate(0, math.nan), *holm([paired(one - aps[0]) for one in aps[1:]])]
    rankers = [
        Ranker(name, ap.mean(), gain, measures.flagged(own))
        for name, ap, gain, own in zip(names, aps, gains, records, strict=True)
    ]
    return Comparison(title, origin_of(records[0]), rankers)


def best_cell(ap: pd.DataFrame, labels: Labels) -> tuple[str, pd.DataFrame]:
    """The label and records of the paper's cell with the highest MAP; of the first, if none has a MAP."""
    papers = without_added(ap, labels)
    cells = (ap if papers.empty else papers).groupby(["selection", "kernel", "method", "n"])
    selection, kernel, method, n = best = cells["ap"].mean().fillna(0).idxmax()
    label = f"{labels.selections[selection].text}, {KERNELS[kernel]}, {labels.methods[method].text}"
    return f"{label}, N = {n:,}", cells.get_group(best)


def baselines(records: pd.DataFrame, ap: pd.DataFrame, labels: Labels) -> list[Comparison]:
    """For each data set, the recipes against the paper's best cell."""
    comparisons = []
    for dataset, own in by_dataset(records).items():
        cell, best = best_cell(where(ap, dataset=dataset), labels)
        recipes = labelled(labels.recipes, own["method"])
        rivals = [(label, where(own, method=recipe)) for recipe, label in recipes.items()]
        title = f"{name_of(own)}. Best cell: {cell}"
        comparisons.append(compare(title, [("The paper's best cell", best), *rivals]))
    return comparisons


def features(feature_ap: pd.DataFrame, ap: pd.DataFrame) -> list[Comparison]:
    """For each data set and kernel, each feature alone against their late fusion, over the same cells."""
    keys = ["dataset", *measures.CELL, "method", "seed"]
    comparisons = []
    for of_dataset in by_dataset(feature_ap).values():
        for kernel in in_order(KERNELS, of_dataset["kernel"]):
            own = where(of_dataset, kernel=kernel)
            fused = ap.merge(own[keys].drop_duplicates())
            title = f"{name_of(own)}, {KERNELS[kernel]}"
            comparisons.append(compare(title, [("Late fusion", fused), *own.groupby("feature", sort=False)]))
    return comparisons


def similarities(tag_ap: pd.DataFrame, labels: Labels) -> list[Comparison]:
    """For each data set, the rankings by tags against CR's."""
    comparisons = []
    for own in map(measures.tag_rankings, by_dataset(tag_ap).values()):
        metrics = labelled(labels.metrics, own["metric"])
        order = sorted(metrics, key=lambda metric: metric != "cr")
        comparisons.append(compare(name_of(own), [(metrics[one], where(own, metric=one)) for one in order]))
    return comparisons
