"""Rule `evaluate`: rank the test images with every model of one kernel, and measure AP.

All concepts, selections and controls are scored together, since they share most of their kernel values.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages
from tagsvm.method.evaluation import average_precision, best_first
from tagsvm.method.flags import Flag
from tagsvm.method.fusion import Part
from tagsvm.method.svm.kernels import Kernel
from tagsvm.method.svm.threads import run_all
from tagsvm.method.svm.training import Model
from tagsvm.study.job import Job
from tagsvm.study.steps.entries import TOP_IMAGES, Entries, Entry, write_entries
from tagsvm.study.steps.feature_files import PreparedFeatures
from tagsvm.study.steps.judging import TestSet
from tagsvm.study.steps.models import KERNELS, unpack

BATCH_SCORES = 3 * 2**27  # 1.5 GB


@dataclass
class _Detector:
    """`models` has one for each feature, or none if the concept could not be trained."""

    record: Entry
    flags: list[str]
    models: list[Model]
    feature_aps: dict[str, float] = field(default_factory=dict)

    @property
    def is_control(self) -> bool:
        return self.record["control"] != "none" or self.record["sizes"] == "equal"


def _describe(chosen: Entry, images: StoredImages, features: PreparedFeatures) -> tuple[Entry, list[str]]:
    """A training set's size, the share of its labels that the true labels contradict, and its flags."""
    kept = features.usable[chosen["rows"]]
    rows, positive = chosen["rows"][kept], chosen["positive"][kept]
    wrong = (images.truth(chosen["record"]["concept"])[rows] != positive)[images.is_labelled[rows]]
    record = {
        "size": len(rows),
        "positives": positive.sum(),
        "label_error": wrong.mean() if len(wrong) else np.nan,
    }
    unreadable = [] if features.readable[chosen["rows"]].all() else [Flag.UNREADABLE]
    return chosen["record"] | record, chosen["flags"] + unreadable


def _fused_scores(
    detectors: list[_Detector], kernels: Entry, features: PreparedFeatures, test: TestSet, threads: int
) -> np.ndarray:
    """The late fusion (detectors, test images). On the way, each feature's own AP is noted."""
    total = np.zeros((len(detectors), len(test.rows)), np.float32)
    judged_alone = [index for index, one in enumerate(detectors) if len(kernels) > 1 and not one.is_control]
    # Only these have their sums set aside, which spares a second array of all scores.
    so_far = dict(zip(judged_alone, np.zeros((len(judged_alone), len(test.rows)), np.float32), strict=True))

    def judge_alone(name: str, index: int) -> None:
        truth = test.truth(detectors[index].record["concept"])
        detectors[index].feature_aps[name] = average_precision(truth, total[index])
        so_far[index] += total[index]
        total[index] = 0

    for number, (name, kernel) in enumerate(kernels.items()):
        values = features[name]
        part = Part(Kernel(**kernel), [one.models[number] for one in detectors], values)
        part.scores(values[test.rows], threads, total)
        run_all(partial(judge_alone, name), judged_alone, threads)
    for index, summed in so_far.items():
        total[index] = summed
    total /= len(kernels)
    return total


def _judge(detector: _Detector, scores: np.ndarray, names: list[str], test: TestSet) -> Entry:
    record = detector.record | test.judge(detector.record["concept"], scores, detector.flags)
    if detector.is_control:
        return {"controls": [record]}
    alone = [record | {"feature": name, "ap": detector.feature_aps.get(name, record["ap"])} for name in names]
    best = best_first(scores, TOP_IMAGES)
    return {
        "records": [record],
        "feature_records": alone if len(names) > 1 else [],
        "top_rows": test.rows[best].tolist(),
        "top_scores": scores[best].tolist(),
    }


def run(
    job: Job,
    images: Path,
    features: Path,
    training_sets: list[Path],
    models: list[Path],
    equal_sets: Path | None = None,
    equal_models: Path | None = None,
) -> None:
    """An entry's label is its selection, or `equal sizes`, then `/` and the model's label."""
    selections = [wildcards["selection"] for wildcards, _ in job.labelled("models")]
    paths = dict(sorted(zip(selections, zip(training_sets, models, strict=True), strict=True)))
    if equal_sets and equal_models:
        paths["equal sizes"] = (equal_sets, equal_models)
    sets = {group: Entries(pair[0]) for group, pair in paths.items()}
    trained = {group: Entries(pair[1]) for group, pair in paths.items()}
    keys = {
        f"{group}/{label}": job.key(key)
        for group, file in trained.items()
        for label, key in file.key_of.items()
        if label != KERNELS
    }
    kernels = trained[selections[0]][KERNELS]
    prepared = PreparedFeatures(features)
    with StoredImages(images) as stored:
        test = TestSet(stored, prepared)
        describe = cache(lambda group, label: _describe(sets[group][label], stored, prepared))

        def load(label: str) -> _Detector:
            group, method, control, set_label = label.split("/", 3)
            record, flags = describe(group, set_label)
            entry = trained[group][f"{method}/{control}/{set_label}"]
            record = job.wildcards | record | {"method": method, "control": control}
            return _Detector(record, flags + entry["flags"], unpack(entry) if "models" in entry else [])

        def compute(labels: list[str]) -> Iterator[tuple[str, Entry]]:
            step = max(1, BATCH_SCORES // max(1, len(test.rows)))
            for start in range(0, len(labels), step):
                batch = {label: load(label) for label in labels[start : start + step]}
                usable = [one for one in batch.values() if one.models]
                fused = iter(_fused_scores(usable, kernels, prepared, test, job.threads))
                for label, detector in batch.items():
                    scores = next(fused) if detector.models else np.zeros(len(test.rows))
                    yield label, _judge(detector, scores, list(kernels), test)
                del fused, scores

        write_entries(job, keys, compute)
