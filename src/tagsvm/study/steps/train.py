"""Rules `train` and `train_equal_sizes`: an SVM for each feature, weighting and control."""

import hashlib
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages
from tagsvm.method.controls import class_mean_weights
from tagsvm.method.fusion import fit_svms, model_flags
from tagsvm.method.svm.kernels import Kernel, Kind, tame_pool_kernel
from tagsvm.method.weights import sample_costs
from tagsvm.study.job import Job
from tagsvm.study.steps.entries import Entries, Entry, write_entries
from tagsvm.study.steps.feature_files import PreparedFeatures
from tagsvm.study.steps.models import KERNELS, pack

CONTROL_Q_POS = (1, 2)


def _costs(chosen: Entry, q_pos: float, q_neg: float, controls: bool) -> dict[str, np.ndarray]:
    """Each model's cost for each image, by `method/control`. All are 0 where nothing can be trained."""
    positive = chosen["positive"]
    weights = chosen.get("weights") or dict.fromkeys(chosen["methods"], np.zeros(len(positive)))
    costs = {f"{name}/none": sample_costs(q, positive, q_pos, q_neg) for name, q in weights.items()}
    if controls:
        for name in list(weights)[1:]:
            means = class_mean_weights(weights[name], positive)
            costs[f"{name}/class_mean"] = sample_costs(means, positive, q_pos, q_neg)
        for lower in CONTROL_Q_POS if chosen["record"]["sizes"] == "as_selected" else ():
            costs[f"svm/q_pos_{lower}"] = sample_costs(weights["svm"], positive, lower, q_neg)
    return costs


def run(
    job: Job,
    images: Path,
    features: Path,
    training_sets: Path,
    kernels: dict[str, tuple[Kind, float]],
    q_pos: float,
    q_neg: float,
    controls: bool,
) -> None:
    """A model's label is `method/control/` and then its training set's label."""
    prepared, sets = PreparedFeatures(features), Entries(training_sets)
    values = [prepared[name] for name in kernels]
    with StoredImages(images) as stored:
        pool = stored.pool_rows[prepared.usable[stored.pool_rows]]

    @cache
    def pool_kernels() -> list[Kernel]:
        return [
            tame_pool_kernel(kind, x, pool, width)
            for (kind, width), x in zip(kernels.values(), values, strict=True)
        ]

    # The keys are of the very problems that are solved, so a model outlives any change that leaves it alone.
    keys = {KERNELS: job.key(KERNELS, without=["q_pos", "q_neg", "controls"])}
    for label, chosen in sets.items():
        examples = chosen["rows"].tobytes() + chosen["positive"].tobytes()
        for model, costs in _costs(chosen, q_pos, q_neg, controls).items():
            problem = hashlib.sha256(examples + costs.tobytes()).hexdigest()
            keys[f"{model}/{label}"] = job.key(
                keys[KERNELS], model, label, chosen["flags"], problem, without=job.digests
            )

    def fit(label: str, wanted: list[str]) -> Iterator[tuple[str, Entry]]:
        chosen = sets[label]
        if "weights" not in chosen:
            yield from ((model, {"flags": []}) for model in wanted)
            return
        kept, every = prepared.usable[chosen["rows"]], _costs(chosen, q_pos, q_neg, controls)
        costs = np.array([every[model.removesuffix(f"/{label}")][kept] for model in wanted])
        parts = fit_svms(
            values, pool_kernels(), chosen["rows"][kept], chosen["positive"][kept], costs, job.threads
        )
        for index, model in enumerate(wanted):
            yield model, pack([part.models[index] for part in parts]) | {"flags": model_flags(parts, index)}

    def compute(missing: list[str]) -> Iterator[tuple[str, Entry]]:
        if KERNELS in missing:
            yield KERNELS, dict(zip(kernels, map(vars, pool_kernels()), strict=True))
        models = [model for model in missing if model != KERNELS]
        for label, wanted in groupby(models, lambda model: model.split("/", 2)[2]):
            yield from fit(label, list(wanted))

    write_entries(job, keys, compute)
