"""The study's training and scoring beside the peers', in core seconds. Run after `benchmarks.study`.

Ours are the whole `train` and `evaluate` jobs, for all concepts. The peers get one thread, as if their work
divided perfectly among cores. For each selection and N they run on a seeded sample of the concepts and of the
test images, and their times are scaled up. Both sides' scoring includes the APs.
"""

import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from benchmarks import rehearsal
from benchmarks.peers import HOPELESS, STOCK, time_peers
from tagsvm.data.imageset import StoredImages, map_feature
from tagsvm.method.flags import UNTRAINABLE
from tagsvm.method.seeds import generator
from tagsvm.method.svm.kernels import Kernel
from tagsvm.method.weights import sample_costs
from tagsvm.study.entries import Entries, Entry
from tagsvm.study.job import Job
from tagsvm.study.models import fused_scores

CONCEPTS = {"nuswide": 3, "mirflickr": 1}
TEST_IMAGES = 8000


def _one_concept(
    job: Job, chosen: Entry, fitted: Entry, test: np.ndarray, truth: np.ndarray
) -> tuple[Counter, list[float]]:
    """The peers' seconds by part, and the gaps between their APs and ours on the sampled test images."""
    features, names = Path(job.inputs["features"]), list(job.params["kernels"])
    sample = np.sort(generator(0, "test sample").choice(test, min(TEST_IMAGES, len(test)), replace=False))
    costs = sample_costs(chosen["weights"], chosen["positive"], job.params["q_pos"], job.params["q_neg"])
    usable = costs[:, chosen["positive"]].any(axis=1) & costs[:, ~chosen["positive"]].any(axis=1)
    seconds, fused, constant = Counter[str](), 0, np.zeros(len(costs), bool)
    for number, name in enumerate(names):
        values, kernel = map_feature(features, name), Kernel(**fitted[str(number)]["kernel"])
        x, skip = values[chosen["rows"]], HOPELESS[kernel.kind]
        peers = time_peers(x, chosen["positive"], costs[usable], kernel, values[sample], 1, skip)
        seconds["train"] += min(peer["fit"] for peer in peers.values())
        seconds["evaluate"] += min(peer["score"] for peer in peers.values()) * len(test) / len(sample)
        fused += peers[STOCK]["scores"]
        constant |= [model["constant"] for model in fitted[str(number)]["models"].values()]
    start = time.perf_counter()
    for scores in generator(0, "any scores").random((len(costs), len(test)), np.float32):
        average_precision_score(truth[test], scores)
    seconds["evaluate"] += time.perf_counter() - start
    ours = fused_scores([fitted], names, features, features, sample, 1)[0]
    gaps = [
        abs(average_precision_score(truth[sample], one) - average_precision_score(truth[sample], other))
        for one, other, skipped in zip(ours[usable], fused, constant[usable], strict=True)
        if truth[sample].any() and not skipped
    ]
    return seconds, gaps


def _peers(job: Job) -> tuple[dict[str, float], list[float]]:
    """The peers' seconds for one `train` job and its share of the scoring."""
    seconds, gaps = Counter[str](), []
    with (
        StoredImages(Path(job.inputs["images"])) as images,
        Entries(Path(job.inputs["training_sets"])) as sets,
        Entries(job.output) as models,
    ):
        trained = [
            concept for concept in job.concepts if not UNTRAINABLE.intersection(sets[concept]["flags"])
        ]
        cell = job.name.partition(".")[0]
        sample = generator(0, cell).choice(trained, CONCEPTS[cell.partition("-")[0]], replace=False)
        for concept in sample:
            spent, found = _one_concept(
                job, sets[concept], models[concept], np.flatnonzero(images.is_test), images.truth(concept)
            )
            seconds.update(spent)
            gaps += found
    return {part: spent * len(trained) / len(sample) for part, spent in seconds.items()}, gaps


def main() -> None:
    rehearsal.enter()
    rows, gaps = [], []
    for job in rehearsal.study_jobs():
        if job.rule in ("train", "evaluate"):
            kernel = "non-linear" if "nonlinear" in job.name else "linear"
            rows.append({"part": f"{job.rule}, {kernel}", "ours": rehearsal.cost(job)["core_seconds"]})
        if job.rule == "train":
            seconds, found = _peers(job)
            rows += [{"part": f"{part}, {kernel}", "peers": spent} for part, spent in seconds.items()]
            gaps += found
    table = pd.DataFrame(rows).groupby("part")[["peers", "ours"]].sum()
    table.loc["all"] = table.sum()
    print(table.assign(ratio=table["peers"] / table["ours"]).round(1).to_string())
    print(
        f"\nAP gap at scikit-learn's default tolerance: median {np.median(gaps):.1e}, worst {max(gaps):.1e}"
    )
    print(f"({len(gaps)} fused detectors without a constant model)")


if __name__ == "__main__":
    main()
