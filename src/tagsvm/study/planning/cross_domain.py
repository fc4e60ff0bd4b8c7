"""The jobs of Table VIII: tag-trained detectors and a baseline from another domain, on the same features."""

from pathlib import Path
from typing import NamedTuple

from tagsvm.data.collection import layout
from tagsvm.errors import InputError, suggest
from tagsvm.study.job import Job
from tagsvm.study.planning import costs
from tagsvm.study.planning.datasets import Dataset, describe_dataset
from tagsvm.study.planning.experiments import FEATURES_CHECKED, Experiments
from tagsvm.study.settings import OFFICIAL

FILE_FEATURE = "feature_file"


class CrossDomainJobs(NamedTuple):
    """The evaluation of each seed, the baseline, and the features that they read."""

    evaluations: list[Job]
    baseline: Job
    features: list[Job]


def _stores(dataset: Dataset, names: list[str]) -> bool:
    return set(names) <= set(layout.stored_features(dataset.folder) if dataset.folder else dataset.features)


def plan_cross_domain(studies: dict[str, Experiments]) -> CrossDomainJobs | None:
    """None unless the settings name a baseline, and the run includes a common concept."""
    settings = next(iter(studies.values())).settings
    wanted, whole = settings.cross_domain, studies.get(settings.cross_domain.target)
    if not wanted.enabled or whole is None:
        return None
    for concept in wanted.concepts:
        if concept not in whole.dataset.concepts and not settings.concepts:
            hint = suggest(concept, whole.dataset.concepts)
            raise InputError(f"cross_domain.concepts: {wanted.target} has no concept '{concept}'. {hint}")
    names = sorted(wanted.features) or [FILE_FEATURE]
    study = whole.narrowed(list(wanted.concepts), dict.fromkeys(names, "rbf"))
    target, prepare = study.dataset, study.preparation
    if not target.concepts:
        return None
    sides = [whole.dataset, *([describe_dataset(settings, wanted.source, False)] if wanted.source else [])]
    # A stored feature and a computed one can share a name and still be different numbers.
    from_pictures = not wanted.feature_file and not all(_stores(side, names) for side in sides)
    if from_pictures and any(side.name in OFFICIAL for side in sides):
        raise InputError(f"cross_domain.features: {', '.join(names)} must be features of both data sets.")
    if wanted.feature_file:
        features = [prepare.feature_file(target, wanted.feature_file, FILE_FEATURE)]
    else:
        features = [prepare.features(side, names, from_pictures) for side in sides]

    inputs = {"images": study.images, "features": features[0]}
    counterparts = {concept: wanted.concepts[concept] for concept in target.concepts}
    options: dict = {
        "concepts": target.concepts,
        "after": [str(prepare.builder.results_dir / FEATURES_CHECKED)],
        "cost": costs.evaluation(target.size, wanted.size, "nonlinear", 1),
    }
    if wanted.models:
        sources = [["file", str(Path(wanted.models, name))] for name in counterparts.values()]
        step, params = "cross_domain:from_model_files", dict[str, object](names=names, files=counterparts)
        options |= {"sources": sources, "unhashed": {"folder": wanted.models}}
    else:
        inputs |= {"source_images": prepare.images(sides[1]), "source_features": features[1]}
        step = "cross_domain:from_source"
        params = {
            "names": names,
            "labels": counterparts,
            "n": wanted.size,
            **settings.svm.model_dump(exclude={"kernels"}),
        }
    baseline = prepare.builder.add("cross_domain", target.name, step, inputs, params, **options)
    evaluations = [study.evaluation(wanted.size, seed, "nonlinear", features[0]) for seed in settings.seeds]
    return CrossDomainJobs(evaluations, baseline, features)
