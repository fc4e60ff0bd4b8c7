"""Rule `cross_domain`: Table VIII's baseline, detectors from another domain on the target's test images."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tagsvm.data.imageset import StoredImages
from tagsvm.data.libsvm import read_model
from tagsvm.errors import InputError, suggest
from tagsvm.method.fusion import Part, fit_svms, fuse, model_flags
from tagsvm.method.seeds import generator
from tagsvm.method.svm.kernels import Kind, pool_kernel
from tagsvm.method.weights import sample_costs
from tagsvm.study.job import Job
from tagsvm.study.steps.entries import Entry, for_each_concept
from tagsvm.study.steps.feature_files import PreparedFeatures
from tagsvm.study.steps.judging import TestSet


def _trainer(
    job: Job, source: StoredImages, features: PreparedFeatures, kernels: dict[str, tuple[Kind, float]]
) -> Callable[[str], list[Part]]:
    """A plain SVM on the source's manual labels: up to N positives, and negatives to make up 2N."""
    n, q_pos, q_neg = (job.arguments[name] for name in ("size", "q_pos", "q_neg"))
    labelled = np.flatnonzero(source.is_labelled)
    order = generator(0, "cross-domain").permutation(labelled)
    values = [features[name] for name in kernels]
    usable = labelled[features.usable[labelled]]
    scaled = [pool_kernel(kind, features[name], usable, width) for name, (kind, width) in kernels.items()]

    def train(label: str) -> list[Part]:
        truth = source.truth(label)
        if not truth.any():
            hint = suggest(label, source.labels.vocabulary)
            raise InputError(f"cross_domain.concepts: no image of the source is labelled '{label}'. {hint}")
        chosen = np.sort(np.concatenate([order[truth[order]][:n], order[~truth[order]]])[: 2 * n])
        chosen = chosen[features.usable[chosen]]
        costs = sample_costs(np.ones((1, len(chosen))), truth[chosen], q_pos, q_neg)
        return fit_svms(values, scaled, chosen, truth[chosen], costs, job.threads)

    return train


def run(
    job: Job,
    images: Path,
    features: Path,
    source_images: list[Path],
    source_features: list[Path],
    counterparts: dict[str, Any],
    kernels: dict[str, tuple[Kind, float]],
    **_: Any,
) -> None:
    """`counterparts` are labels of the source, if there is one, and else model files."""
    prepared = PreparedFeatures(features)
    origin = {}
    with StoredImages(images) as target:
        test = TestSet(target, prepared)
        values = [prepared[name][test.rows] for name in kernels]

        def read_file(model_file: Any) -> list[Part]:
            kernel, vectors, model = read_model(Path(model_file.place), dimensions=values[0].shape[1])
            return [Part(kernel, [model], vectors)]

        parts_for: Callable[[Any], list[Part]] = read_file
        if source_images:
            source, others = (
                target.enter_context(StoredImages(source_images[0])),
                PreparedFeatures(source_features[0]),
            )
            for name in kernels:
                if prepared[name].shape[1] != others[name].shape[1]:
                    raise InputError(
                        f"cross_domain.features: '{name}' has another length in the source. Use a common one."
                    )
            parts_for = _trainer(job, source, others, kernels)
            origin = {"origin": source.origin} if source.origin == "generated" else {}

        def compute(concept: str) -> Entry:
            parts = parts_for(counterparts[concept])
            flags = model_flags(parts, 0) if source_images else ()
            return {"records": [test.judge(concept, fuse(parts, values, job.threads)[0], flags) | origin]}

        for_each_concept(job, compute)
