"""The paper's summary measures, from the study's records."""

import numpy as np
import pandas as pd

from tagsvm.method.evaluation import percent_gains, percent_improved
from tagsvm.report.names import FAMILIES, METHODS, WEIGHTED


def origin_of(records: pd.DataFrame) -> str:
    """The origin of one data set's records."""
    return records["origin"].iloc[0]


def by_method(ap: pd.DataFrame) -> pd.DataFrame:
    """AP with a column for each method, and a row for each concept, cell and seed."""
    index = ["concept", "n", "selection", "kernel", "seed"]
    return ap.pivot(index=index, columns="method", values="ap")[list(METHODS)]


def seed_measures(ap: pd.DataFrame) -> pd.DataFrame:
    """A row for each seed of one table row. The columns are (method, map | c | median | d)."""
    columns = [("svm", "map"), *((one, name) for one in WEIGHTED for name in ("map", "c", "median", "d"))]
    rows = []
    for _, aps in by_method(ap).dropna().groupby("seed"):
        plain = aps["svm"].to_numpy()
        row = [plain.mean()]
        for weighted in (aps[method].to_numpy() for method in WEIGHTED):
            gains = percent_gains(weighted, plain)
            row += [weighted.mean(), gains.mean(), np.median(gains), percent_improved(weighted, plain)]
        rows.append(row)
    return pd.DataFrame(rows, columns=pd.MultiIndex.from_tuples(columns), dtype=float)


def tag_aps(tag_ap: pd.DataFrame, measure: str = "ap") -> pd.DataFrame:
    """(concepts, metrics) on the development set; where that has no labels, on all labelled images."""
    column = measure if tag_ap["ap"].notna().any() else f"{measure}_all"
    return tag_ap.pivot(index="concept", columns="metric", values=column)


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
    for concept, flags in records[["concept", "flags"]].drop_duplicates().itertuples(index=False):
        for flag in flags.split():
            found[flag] = list(dict.fromkeys([*found.get(flag, []), concept]))
    return found
