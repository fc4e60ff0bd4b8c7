"""Rule `evaluate`: rank the test images with every model of one kernel, and measure AP.

All concepts and selections are scored together, since they share most of their kernel values.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from tagsvm.data.imageset import StoredImages, has_features
from tagsvm.method.evaluation import best_first
from tagsvm.method.flags import Flag
from tagsvm.method.weights import METHODS
from tagsvm.study.entries import Entries, Entry, entry_key, write_entries
from tagsvm.study.job import Job
from tagsvm.study.judging import evaluated_rows, judged
from tagsvm.study.models import fused_scores, model_flags

TOP_IMAGES = 8
BATCH_SCORES = 2**28  # a gigabyte


def _as_trained(chosen: Entry, present: np.ndarray) -> Entry:
    """A training set without the images that have no features."""
    rows, positive = chosen.get("rows", np.empty(0, int)), chosen.get("positive", np.empty(0, bool))
    kept = present[rows]
    flags = chosen["flags"] + ([] if kept.all() else [Flag.UNREADABLE])
    return {"rows": rows[kept], "positive": positive[kept], "flags": flags}


def _describe(chosen: Entry, truth: np.ndarray, is_labelled: np.ndarray) -> Entry:
    """A training set's size, and the share of its labels that the true labels contradict."""
    rows, positive = chosen["rows"], chosen["positive"]
    wrong = (truth[rows] != positive)[is_labelled[rows]]
    return {
        "size": len(rows),
        "positives": positive.sum(),
        "label_error": wrong.mean() if len(wrong) else np.nan,
    }


def run(
    job: Job,
    images: Path,
    features: Path,
    training_sets: dict[str, Path],
    models: dict[str, Path],
    names: list[str],
    cell: dict[str, Any],
    bases: dict[str, str],
) -> None:
    """`training_sets`, `models` and `bases` go by selection; `cell` holds dataset, n, kernel and seed."""
    cases = {
        f"{selection}/{concept}": (selection, concept) for selection, concept in product(models, job.concepts)
    }
    with ExitStack() as stack:
        stored = stack.enter_context(StoredImages(images))
        chosen_sets = {
            selection: stack.enter_context(Entries(path)) for selection, path in training_sets.items()
        }
        trained = {selection: stack.enter_context(Entries(path)) for selection, path in models.items()}
        rows, present = evaluated_rows(stored, features), has_features(features)

        def judge(label: str, fitted: Entry, scores: np.ndarray) -> Entry:
            selection, concept = cases[label]
            chosen = _as_trained(chosen_sets[selection][concept], present)
            shared = {
                **cell,
                "selection": selection,
                **_describe(chosen, stored.truth(concept), stored.is_labelled),
            }
            records = [
                {**shared, "method": method}
                | judged(stored, concept, rows, scores[index], chosen["flags"] + model_flags(fitted, index))
                for index, method in enumerate(METHODS)
            ]
            best = np.array([best_first(one, TOP_IMAGES) for one in scores])
            return {
                "records": records,
                "top_rows": rows[best],
                "top_scores": np.take_along_axis(scores, best, 1),
            }

        def judge_together(labels: list[str]) -> Iterator[tuple[str, Entry]]:
            fits = {label: trained[cases[label][0]][cases[label][1]] for label in labels}
            usable = {label: fitted for label, fitted in fits.items() if fitted}
            scores = (
                fused_scores([*usable.values()], names, features, features, rows, job.threads)
                if usable
                else ()
            )
            by_label, constant = dict(zip(usable, scores, strict=True)), np.zeros((len(METHODS), len(rows)))
            return (
                (label, judge(label, fitted, by_label.get(label, constant))) for label, fitted in fits.items()
            )

        def compute(labels: list[str]) -> Iterator[tuple[str, Entry]]:
            step = max(1, BATCH_SCORES // (len(METHODS) * max(1, len(rows))))
            for start in range(0, len(labels), step):
                yield from judge_together(labels[start : start + step])

        keys = {
            label: entry_key(bases[kind], name, job.concepts[name]) for label, (kind, name) in cases.items()
        }
        write_entries(job.output, keys, compute)
