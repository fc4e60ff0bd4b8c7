"""Trained models in intermediate files, and their late fusion."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagsvm.data.imageset import has_features, map_feature
from tagsvm.method.flags import Flag
from tagsvm.method.recipe.fusion import Part, fuse
from tagsvm.method.svm.kernels import Kernel, Kind, pool_kernel
from tagsvm.method.svm.training import Model, train
from tagsvm.study.entries import Entry


class Trainer:
    """Trains one model a feature on rows of a prepared data set."""

    def __init__(self, features: Path, pool_rows: np.ndarray, kernels: dict[str, Kind], width: float) -> None:
        self._present = has_features(features)
        self._values = [map_feature(features, name) for name in kernels]
        pool = pool_rows[self._present[pool_rows]]
        self._kernels = [
            pool_kernel(kind, values, pool, width)
            for kind, values in zip(kernels.values(), self._values, strict=True)
        ]

    def fit(self, rows: np.ndarray, positive: np.ndarray, costs: np.ndarray, threads: int) -> Entry:
        """For each feature's number, its kernel and a model for each row of `costs` (m, rows)."""
        kept = self._present[rows]
        rows, positive, costs = rows[kept], positive[kept], costs[:, kept]
        entry = {}
        for number, (kernel, values) in enumerate(zip(self._kernels, self._values, strict=True)):
            models = train(values[rows], positive, costs, kernel, threads)
            stored = {
                str(index): vars(replace(one, support=rows[one.support])) for index, one in enumerate(models)
            }
            entry[str(number)] = {"kernel": vars(kernel), "models": stored}
        return entry


def _models(feature: Entry) -> list[Model]:
    return [Model(**feature["models"][str(index)]) for index in range(len(feature["models"]))]


def model_flags(fitted: Entry, index: int) -> list[Flag]:
    """What is amiss with one model of a `Trainer.fit`, on any feature."""
    models = [_models(feature)[index] for feature in fitted.values()]
    flags = {
        Flag.CONSTANT_MODEL: any(model.constant for model in models),
        Flag.NOT_CONVERGED: not all(model.converged for model in models),
    }
    return [flag for flag in flags if flags[flag]]


def fused_scores(
    fits: Sequence[Entry],
    names: Sequence[str],
    trained_on: Path,
    scored_on: Path,
    rows: np.ndarray,
    threads: int,
) -> np.ndarray:
    """The mean decision value over the features, for fits of one `Trainer`: (fits, m, rows)."""

    def part(number: int, name: str) -> Part:
        features = [fitted[str(number)] for fitted in fits]
        models = [model for feature in features for model in _models(feature)]
        return Part(Kernel(**features[0]["kernel"]), models, map_feature(trained_on, name))

    parts = (part(number, name) for number, name in enumerate(names))
    scores = fuse(parts, (map_feature(scored_on, name)[rows] for name in names), threads)
    return scores.reshape(len(fits), len(scores) // len(fits), len(rows))
