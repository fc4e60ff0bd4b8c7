"""The paper's summary measures, from the study's records."""

import numpy as np
import pandas as pd

from tagsvm.method.evaluation import percent_gains, percent_improved
from tagsvm.method.flags import Flag
from tagsvm.report.names import FAMILIES

CELL = ["n", "selection", "kernel"]


def by_method(ap: pd.DataFrame) -> pd.DataFrame:
    """AP with a column for each method, and a row for each concept, cell and seed."""
    return ap.pivot(index=["concept", *CELL, "seed"], columns="method", values="ap").astype(float)


def concept_aps(records: pd.DataFrame) -> pd.Series:
    """Each concept's mean AP."""
    return records.groupby("concept", sort=False)["ap"].mean().astype(float)


def method_aps(ap: pd.DataFrame) -> pd.DataFrame:
    """Each concept's mean AP, with a column for each method."""
    return ap.groupby(["concept", "method"])["ap"].mean().unstack().astype(float)


def mean_size(ap: pd.DataFrame) -> float:
    """The real mean size of the training sets, over the concepts that have one."""
    return ap["size"][ap["size"] > 0].mean()


def seed_measures(ap: pd.DataFrame, weightings: list[str]) -> pd.DataFrame:
    """A row for each seed of one table row. The columns are (method, map | c | median | d)."""
    columns = [("svm", "map"), *((one, name) for one in weightings for name in ("map", "c", "median", "d"))]
    rows = []
    for _, aps in by_method(ap).dropna().groupby("seed"):
        plain = aps["svm"].to_numpy()
        row = [plain.mean()]
        for weighted in (aps[method].to_numpy() for method in weightings):
            gains = percent_gains(weighted, plain)
            row += [weighted.mean(), gains.mean(), np.median(gains), percent_improved(weighted, plain)]
        rows.append(row)
    return pd.DataFrame(rows, columns=pd.MultiIndex.from_tuples(columns), dtype=float)


def tag_column(tag_ap: pd.DataFrame, measure: str = "ap") -> str:
    """The measure on the development set; where that has no labels, on all labelled images."""
    return measure if tag_ap["ap"].notna().any() else f"{measure}_all"


def tag_rankings(tag_ap: pd.DataFrame, column: str | None = None) -> pd.DataFrame:
    """One data set's records, with `ap` from a column: by default, from `tag_column`."""
    ap = tag_ap[column or tag_column(tag_ap)]
    # This flag speaks of the pool, and an AP on other images may exist all the same.
    flags = tag_ap["flags"].where(ap.isna(), tag_ap["flags"].str.replace(Flag.NO_POSITIVE, ""))
    return tag_ap.assign(ap=ap, flags=flags)


def tag_aps(tag_ap: pd.DataFrame, measure: str = "ap") -> pd.DataFrame:
    """(concepts, metrics), of one data set."""
    return tag_ap.pivot(index="concept", columns="metric", values=tag_column(tag_ap, measure)).astype(float)


def divergences(concepts: pd.DataFrame, side: str) -> pd.DataFrame:
    """(concepts, families), for the concepts that every family could be fitted to."""
    columns = {f"js_{side}_{family}": family for family in FAMILIES}
    return concepts[list(columns)].rename(columns=columns).dropna().astype(float)


def threshold_shifts(concepts: pd.DataFrame) -> pd.DataFrame:
    """Each concept's move from the threshold at λ_a: by the `estimate` λ_b, and over the `range` of λ."""
    estimate = concepts["threshold_b"] - concepts["threshold_a"]
    return pd.DataFrame({"estimate": estimate, "range": concepts["mean_threshold_shift"]}, dtype=float)


def threshold_statistics(concepts: pd.DataFrame) -> list[float]:
    """Section 4.3's five: the mean and s.d. of each shift, and the mean range of scores."""
    shifts = threshold_shifts(concepts)
    moments = [value for name in shifts for value in (shifts[name].mean(), shifts[name].std())]
    return [*moments, concepts["score_range"].mean()]


def flagged(records: pd.DataFrame) -> dict[str, list[str]]:
    """The concepts that carry each flag."""
    found: dict[str, list[str]] = {}
    pairs = zip(records["concept"], records["flags"], strict=True)
    for concept, flags in dict.fromkeys(pairs):
        for flag in flags.split():
            found[flag] = list(dict.fromkeys([*found.get(flag, []), concept]))
    return found
