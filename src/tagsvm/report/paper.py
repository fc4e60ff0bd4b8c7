"""The paper's numbers, and when a run may be set beside them."""

from functools import cache
from pathlib import Path
from typing import Any, TypedDict

import yaml


class Scope(TypedDict):
    """How a data set's run relates to the paper's."""

    complete: bool  # one of the paper's data sets, with exactly its concepts
    changes: list[str]  # the settings that differ from the paper's


@cache
def printed() -> dict[str, Any]:
    """All that the paper prints, by data set."""
    return yaml.safe_load(Path(__file__).with_name("paper.yaml").read_bytes())


def counterpart(dataset: str, origin: str, scope: Scope) -> dict[str, Any]:
    """The paper's numbers for this run of a data set. Empty for a subset, and for any other data."""
    return printed()[dataset] if origin == "official" and scope["complete"] else {}


def change_notes(scope: Scope) -> list[str]:
    """What a reader must know before comparing."""
    changes = "; ".join(scope["changes"])
    return [f"These settings differ from the paper's: {changes}."] if changes else []
