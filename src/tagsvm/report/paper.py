"""The paper's numbers, and when a run may be set beside them."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

# The data sets that have the paper's images, concepts and features, each with the settings that differ.
Reproduced = dict[str, list[str]]


@cache
def printed() -> dict[str, Any]:
    """All that the paper prints, by data set."""
    return yaml.safe_load(Path(__file__).with_name("paper.yaml").read_bytes())


def counterpart(dataset: str, origin: str, reproduced: Reproduced) -> dict[str, Any]:
    """The paper's numbers for this run of a data set. Empty for a subset, and for any other data."""
    return printed().get(dataset, {}) if origin == "official" and dataset in reproduced else {}


def change_notes(changes: list[str]) -> list[str]:
    """What a reader must know before comparing."""
    return [f"These settings differ from the paper's: {'; '.join(changes)}."] if changes else []
