"""The paper's training and scoring on the rehearsal beside the peers', in CPU seconds of one thread.

We fit every model, and score them on a sample of the test images. The peers fit and score a seeded sample of
the training sets for each feature and N. All times are scaled up to the whole study, without its
controls. Both sides' scoring includes the APs of the fused detectors.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from threadpoolctl import threadpool_limits

from benchmarks import rehearsal
from benchmarks.paper_sets import PaperData, PaperSet, load
from benchmarks.peers import SLOWER, time_peers, timed
from tagsvm.method.evaluation import average_precision
from tagsvm.method.seeds import generator
from tagsvm.method.svm.kernels import Kernel
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import Model, train

PEER_SETS = {"nuswide": 4, "mirflickr": 2}  # for each feature and N
PEER_IMAGES = 1024
OUR_IMAGES = 12_288

Timing = tuple[str, str, float]  # the part, whose it is, and its seconds


def _distinct_supports(models: list[Model]) -> int:
    return len(np.unique(np.concatenate([model.support for model in models])))


def _fit(values: np.ndarray, chosen: PaperSet, kernel: Kernel) -> list[Model]:
    models = train(values[chosen.rows], chosen.positive, chosen.costs, kernel)
    return [replace(model, support=chosen.rows[model.support]) for model in models]


def _one_feature(dataset: str, data: PaperData, n: int, name: str, kernel: Kernel) -> Iterator[Timing]:
    values, sets, test = data.features[name], data.sets[n], data.test_rows
    score(_fit(values, sets[0], kernel), kernel, values, values[:1])  # loads or compiles the code
    fit_seconds, fits = zip(*(timed(_fit, values, chosen, kernel) for chosen in sets), strict=True)
    yield "Fits", "tagsvm", sum(fit_seconds)
    # What a call does once, whatever the number of images, is counted once.
    models = [model for fit in fits for model in fit]
    once, sampled = (timed(score, models, kernel, values, values[test[:size]])[0] for size in (0, OUR_IMAGES))
    yield "Scores and AP", "tagsvm", once + (sampled - once) * len(test) / OUR_IMAGES

    sample = generator(0, dataset, name, str(n)).choice(len(sets), PEER_SETS[dataset], replace=False)
    seconds = Counter[str]()
    for chosen in (sets[index] for index in sample):
        problem = values[chosen.rows], chosen.positive, chosen.costs, kernel
        peers = time_peers(*problem, values[test[:PEER_IMAGES]], SLOWER[kernel.kind]).values()
        seconds.update({part: min(peer[part] for peer in peers) for part in ("fit", "score")})
    # The peers' fits are taken to grow as ours do, and their scoring with the support vectors.
    sizes = [1 if kernel.kind == "linear" else _distinct_supports(fit) for fit in fits]
    fit_scale, score_scale = (sum(each) / np.take(each, sample).sum() for each in (fit_seconds, sizes))
    yield "Fits", "peers", seconds["fit"] * fit_scale
    yield "Scores and AP", "peers", seconds["score"] * score_scale * len(test) / PEER_IMAGES


def _ap_seconds(sets: list[PaperSet], measure: Callable[[np.ndarray, np.ndarray], float]) -> float:
    scores, sample = generator(0, "any scores").random(len(sets[0].truth), np.float32), sets[::5]
    rankings = sum(len(chosen.costs) for chosen in sets)
    return sum(timed(measure, chosen.truth, scores)[0] for chosen in sample) * rankings / len(sample)


def _timings(dataset: str) -> Iterator[Timing]:
    data = load(dataset)
    for (n, sets), family in product(data.sets.items(), ("linear", "non-linear")):
        for name, kernel in data.kernels.items():
            used = Kernel("linear") if family == "linear" else kernel
            for part, whose, seconds in _one_feature(dataset, data, n, name, used):
                yield f"{part}, {family}", whose, seconds
        for whose, measure in ("tagsvm", average_precision), ("peers", average_precision_score):
            yield f"Scores and AP, {family}", whose, _ap_seconds(sets, measure)


def main() -> None:
    rehearsal.enter()
    start = time.perf_counter()
    with threadpool_limits(1):
        rows = [timing for dataset in PEER_SETS for timing in _timings(dataset)]
    table = pd.DataFrame(rows, columns=["part", "whose", "seconds"])
    table = table.pivot_table("seconds", "part", "whose", "sum")
    table.loc["All"] = table.sum()
    print(table.assign(ratio=table["peers"] / table["tagsvm"]).round(1).to_string())
    print(f"\nMeasured in {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
