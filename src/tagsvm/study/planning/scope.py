"""How a run relates to the paper's: whether it has the paper's concepts, and which settings differ."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from tagsvm.study.planning.datasets import describe_dataset
from tagsvm.study.planning.experiments import Experiments
from tagsvm.study.settings import Settings

_DETECTORS = ("relevance", "uniform", "gaussian", "svm", "features")
# The settings that decide each kind of result.
SECTIONS = {
    "tags": ("relevance", "diagnostics"),
    "detectors": _DETECTORS,
    "all": (*_DETECTORS, "diagnostics"),
}

_PAPER = Settings.model_validate({})
# Users may edit the built-in terms, so those alone do not show that no concept is missing.
_CONCEPT_COUNTS = {"nuswide": 81, "mirflickr": 14}


@cache
def _paper_concepts(dataset: str) -> dict[str, list[str]]:
    return describe_dataset(_PAPER, dataset).concepts


def _changes(study: Experiments, sections: Sequence[str]) -> Iterator[str]:
    name = study.dataset.name
    if study.dataset.concepts != _paper_concepts(name):
        yield f"{name}.terms"
    for section in sections:
        if section == "features":
            if study.dataset.features != _PAPER.dataset(name).features:
                yield f"{name}.features"
            continue
        for key, value in getattr(study.settings, section):
            # Fewer kernels leave rows out, and change none.
            if key != "kernels" and value != getattr(getattr(_PAPER, section), key):
                yield f"{section}.{key} = {str(value).lower() if isinstance(value, bool) else value}"


def scope(study: Experiments, use: str) -> dict[str, Any]:
    """A `tagsvm.report.paper.Scope`, for one of the kinds of result in `SECTIONS`."""
    name, concepts = study.dataset.name, study.dataset.concepts
    complete = len(concepts) == _CONCEPT_COUNTS.get(name) and concepts.keys() == _paper_concepts(name).keys()
    return {"complete": complete, "changes": list(_changes(study, SECTIONS[use])) if complete else []}
