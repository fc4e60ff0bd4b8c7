"""Rule `cross_domain`: Table VIII's baseline, detectors from another domain on the target's test images."""

from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages, map_feature
from tagsvm.data.libsvm import read_model
from tagsvm.errors import InputError, suggest
from tagsvm.method.seeds import generator
from tagsvm.method.svm.scoring import score
from tagsvm.method.weights import sample_costs
from tagsvm.study.entries import Entry, for_each_concept
from tagsvm.study.job import Job
from tagsvm.study.judging import evaluated_rows, judged
from tagsvm.study.models import Trainer, fused_scores, model_flags


def from_model_files(
    job: Job, images: Path, features: Path, names: list[str], folder: str, files: dict[str, str]
) -> None:
    with StoredImages(images) as target:
        rows = evaluated_rows(target, features)
        values = map_feature(features, names[0])[rows]

        def compute(concept: str) -> Entry:
            kernel, vectors, model = read_model(Path(folder, files[concept]), dimensions=values.shape[1])
            return {
                "records": [
                    judged(target, concept, rows, score([model], kernel, vectors, values, job.threads)[0], [])
                ]
            }

        for_each_concept(job, compute)


def from_source(
    job: Job,
    images: Path,
    features: Path,
    source_images: Path,
    source_features: Path,
    names: list[str],
    labels: dict[str, str],
    n: int,
    q_pos: float,
    q_neg: float,
    width: float,
) -> None:
    """A plain SVM on the source's manual labels: up to N positives, and negatives to make up 2N."""
    for name in names:
        if map_feature(features, name).shape[1] != map_feature(source_features, name).shape[1]:
            raise InputError(
                f"cross_domain.features: '{name}' has another length in the source. Use a common one."
            )
    with StoredImages(images) as target, StoredImages(source_images) as source:
        rows, labelled = evaluated_rows(target, features), np.flatnonzero(source.is_labelled)
        for label in labels.values():
            if not source.truth(label).any():
                hint = suggest(label, source.labels.vocabulary)
                raise InputError(
                    f"cross_domain.concepts: no image of the source is labelled '{label}'. {hint}"
                )
        trainer = Trainer(source_features, labelled, dict.fromkeys(names, "rbf"), width)
        order = generator(0, "cross-domain").permutation(labelled)

        def compute(concept: str) -> Entry:
            truth = source.truth(labels[concept])
            chosen = np.sort(np.concatenate([order[truth[order]][:n], order[~truth[order]]])[: 2 * n])
            costs = sample_costs(np.ones((1, len(chosen))), truth[chosen], q_pos, q_neg)
            fitted = trainer.fit(chosen, truth[chosen], costs, job.threads)
            scores = fused_scores([fitted], names, source_features, features, rows, job.threads)[0, 0]
            record = judged(target, concept, rows, scores, model_flags(fitted, 0))
            return {"records": [record | ({"origin": source.origin} if source.origin == "generated" else {})]}

        for_each_concept(job, compute)
