"""A study's records, for the claims and the page."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.names import dataset_name


@dataclass(frozen=True)
class Results:
    """Tables of `tagsvm.study.records`. `cross_domain` holds the APs that are set against the `baseline`."""

    tag_ap: pd.DataFrame
    concepts: pd.DataFrame
    ap: pd.DataFrame
    cross_domain: pd.DataFrame
    baseline: pd.DataFrame

    def of(self, dataset: str) -> Self:
        """One data set's share."""
        tables = (self.tag_ap, self.concepts, self.ap, self.cross_domain)
        tag_ap, concepts, ap, cross_domain = (table[table["dataset"] == dataset] for table in tables)
        return type(self)(tag_ap, concepts, ap, cross_domain, self.baseline)

    @property
    def dataset(self) -> str:
        """The first data set."""
        return self.concepts["dataset"].iloc[0]

    @property
    def origin(self) -> str:
        return measures.origin_of(self.concepts)

    @property
    def name(self) -> str:
        return dataset_name(self.dataset, self.origin)
