"""A study's results as long tables, with a record for each concept and cell."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from tagsvm.report.labels import Labels, built_in, labelled
from tagsvm.report.names import KERNELS, dataset_name, in_order


def _empty() -> pd.DataFrame:
    columns = ["dataset", "concept", "selection", "n", "kernel", "method", "seed", "metric", "ap", "origin"]
    return pd.DataFrame(columns=columns)


@dataclass(frozen=True)
class Records:
    """`cross_domain` holds the APs of Table VIII that are set against the `cross_domain_baseline`."""

    tag_ap: pd.DataFrame = field(default_factory=_empty)
    concepts: pd.DataFrame = field(default_factory=_empty)
    ap: pd.DataFrame = field(default_factory=_empty)
    controls: pd.DataFrame = field(default_factory=_empty)
    feature_ap: pd.DataFrame = field(default_factory=_empty)
    baselines: pd.DataFrame = field(default_factory=_empty)
    cross_domain: pd.DataFrame = field(default_factory=_empty)
    cross_domain_baseline: pd.DataFrame = field(default_factory=_empty)

    def of(self, dataset: str) -> Self:
        """One data set's share."""
        shares = {
            kind: where(table, dataset=dataset) if "dataset" in table else table
            for kind, table in vars(self).items()
        }
        return type(self)(**shares)


def origin_of(records: pd.DataFrame) -> str:
    """The origin of one data set's records."""
    return records["origin"].iloc[0]


def name_of(records: pd.DataFrame) -> str:
    """What readers call the data set of these records."""
    return dataset_name(records["dataset"].iloc[0], origin_of(records))


def by_dataset(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(dataset): own for dataset, own in records.groupby("dataset", sort=False)}


def where(records: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """The records with these values."""
    # NumPy compares text several times as fast as pandas.
    return records[np.all([np.asarray(records[column]) == values[column] for column in values], axis=0)]


def without_added(ap: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """The records of the paper's own selections and methods."""
    selections = built_in(labels.selections, ap["selection"])
    methods = built_in(labels.methods, ap["method"])
    return ap[ap["selection"].isin(selections) & ap["method"].isin(methods)]


def with_controls(ap: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """The study's own records beside the controls', in their form."""
    return pd.concat([ap.assign(control="none", sizes="as_selected"), controls])


def trainings(ap: pd.DataFrame, labels: Labels) -> Iterator[tuple[int, str, pd.DataFrame]]:
    """Each N, a selection and kernel as in "Uniform, linear", and their records, in the tables' order."""
    for n, of_size in ap.groupby("n"):
        for selection, label in labelled(labels.selections, of_size["selection"]).items():
            selected = where(of_size, selection=selection)
            for kernel in in_order(KERNELS, selected["kernel"]):
                yield int(n), f"{label}, {KERNELS[kernel]}", where(selected, kernel=kernel)
