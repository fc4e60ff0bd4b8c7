"""Rule `select`: each concept's training set, with its labels and weights."""

from pathlib import Path
from typing import Any

from tagsvm.data.imageset import StoredImages
from tagsvm.method.calibration import Calibration
from tagsvm.method.selection import pool_order
from tagsvm.method.training_set import choose_training_set
from tagsvm.study.entries import Entries, Entry, for_each_concept
from tagsvm.study.job import Job


def run(
    job: Job, images: Path, calibration: Path, selection: str, n: int, seed: int, options: dict[str, Any]
) -> None:
    with StoredImages(images) as stored, Entries(calibration) as calibrated:
        order = pool_order(seed, len(stored.pool_rows))

        def compute(concept: str) -> Entry:
            """`rows` count the data set's images; a concept that cannot be trained has flags alone."""
            if "threshold" not in (fitted := calibrated[concept]):
                return fitted
            pool = Calibration(**fitted)
            chosen = choose_training_set(pool, selection, n, order, **options)
            return {
                "rows": stored.pool_rows[chosen.rows],
                "positive": chosen.positive,
                "weights": chosen.weights,
                "scores": pool.scores[chosen.rows],
                "probability": pool.probability[chosen.rows],
                "flags": [*pool.flags, *chosen.flags],
            }

        for_each_concept(job, compute)
