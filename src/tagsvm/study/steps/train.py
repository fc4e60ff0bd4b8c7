"""Rule `train`: SVM, s-SVM and p-SVM on each feature, for one training set of each concept."""

from pathlib import Path

from tagsvm.data.imageset import StoredImages
from tagsvm.method.flags import UNTRAINABLE
from tagsvm.method.svm.kernels import Kind
from tagsvm.method.weights import sample_costs
from tagsvm.study.entries import Entries, Entry, for_each_concept
from tagsvm.study.job import Job
from tagsvm.study.models import Trainer


def run(
    job: Job,
    images: Path,
    features: Path,
    training_sets: Path,
    kernels: dict[str, Kind],
    q_pos: float,
    q_neg: float,
    width: float = 1,
) -> None:
    with StoredImages(images) as stored, Entries(training_sets) as chosen_sets:
        trainer = Trainer(features, stored.pool_rows, kernels, width)

        def compute(concept: str) -> Entry:
            chosen = chosen_sets[concept]
            if UNTRAINABLE.intersection(chosen["flags"]):
                return {}
            costs = sample_costs(chosen["weights"], chosen["positive"], q_pos, q_neg)
            return trainer.fit(chosen["rows"], chosen["positive"], costs, job.threads)

        for_each_concept(job, compute)
