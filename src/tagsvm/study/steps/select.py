"""Rule `select`: each concept's training set, with its labels and weights."""

from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages
from tagsvm.errors import InputError
from tagsvm.method.calibration import Calibration
from tagsvm.method.flags import UNTRAINABLE
from tagsvm.method.registry import Method
from tagsvm.method.selection import SELECTIONS, pool_order
from tagsvm.method.training_set import choose_training_set
from tagsvm.method.weights import WEIGHTINGS
from tagsvm.study.job import Job
from tagsvm.study.settings.plugin_files import Chosen, load_method
from tagsvm.study.steps.entries import Entries, Entry, for_each_concept


def _weights(weighting: Method, pool: Calibration, rows: np.ndarray) -> np.ndarray:
    weights = weighting.numbers(rows.shape, pool, rows)
    if (weights < 0).any():
        raise InputError(f"The weighting '{weighting.name}' returned a negative weight. Return 0 or more.")
    return weights


def run(job: Job, images: Path, calibration: Path, selection: Chosen, weightings: list[Chosen]) -> None:
    select = load_method(selection, SELECTIONS)
    methods = [load_method(weighting, WEIGHTINGS) for weighting in weightings]
    with StoredImages(images) as stored, Entries(calibration) as calibrated:
        order = pool_order(job.wildcards["seed"], len(stored.pool_rows))
        order.flags.writeable = False

        def compute(concept: str) -> Entry:
            """`rows` count the data set's images. A concept that cannot be trained has no `weights`."""
            fitted = calibrated[concept]
            entry = {
                "record": {"concept": concept, "selection": select.name, "sizes": "as_selected"},
                "rows": np.empty(0, np.intp),
                "positive": np.empty(0, bool),
                "flags": fitted["flags"],
                "methods": [method.name for method in methods],
            }
            if "threshold" not in fitted:
                return entry
            pool = Calibration(**fitted)
            # A plugin that wrote to these would change the other methods' results.
            for values in (pool.scores, pool.probability, pool.positive):
                values.flags.writeable = False
            chosen = choose_training_set(pool, select, job.wildcards["n"], order)
            chosen.rows.flags.writeable = False
            if not UNTRAINABLE.intersection(chosen.flags):
                entry["weights"] = {method.name: _weights(method, pool, chosen.rows) for method in methods}
            return entry | {
                "rows": stored.pool_rows[chosen.rows],
                "positive": chosen.positive,
                "scores": pool.scores[chosen.rows],
                "probability": pool.probability[chosen.rows],
                "flags": [*pool.flags, *chosen.flags],
            }

        for_each_concept(job, compute, calibrated)
