"""What a test of a claim takes and gives."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from tagsvm.report.labels import Labels
from tagsvm.report.records import Records


class NotTested(Exception):
    """The study lacks what the claim needs, or its premise fails. The message is a sentence."""


class Evidence(NamedTuple):
    """`comparisons` hold a difference for each concept, by label. `sentence` gives the effect's size.

    `remark` is a caveat. `can_support` is false where positive comparisons would not bear the claim out.
    """

    comparisons: dict[str, pd.Series]
    sentence: str
    remark: str = ""
    can_support: bool = True


class Test(NamedTuple):
    """`measure` tells the reader what `gather` compares in one data set's records."""

    measure: str
    gather: Callable[[Records, Labels], Evidence]


class Claim(NamedTuple):
    """`uses_similarity` is false for the claims that `relevance.similarity` cannot change."""

    key: str
    statement: str
    section: str
    published: Test
    controlled: Test | None = None
    uses_similarity: bool = True


def require(condition: object, what: str) -> None:
    if not condition:
        raise NotTested(f"This needs {what}.")
