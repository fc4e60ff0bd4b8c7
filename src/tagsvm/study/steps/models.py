"""Trained models as entries of intermediate files."""

from collections.abc import Sequence

import numpy as np

from tagsvm.method.svm.training import Model
from tagsvm.study.steps.entries import Entry

KERNELS = "kernels"  # the label of the entry that holds each feature's kernel


def pack(models: Sequence[Model]) -> Entry:
    """Several models in few arrays, since each array costs HDF5 far more than its numbers do."""
    weights = [np.empty(0) if model.weights is None else model.weights for model in models]
    return {
        "support": np.concatenate([model.support for model in models]).astype(np.int32),
        "numbers": np.concatenate([*(model.coef for model in models), *weights]),
        "counts": [len(model.coef) for model in models] + list(map(len, weights)),
        "models": [[float(model.bias), model.constant, model.converged] for model in models],
    }


def unpack(entry: Entry) -> list[Model]:
    """The models of `pack`."""
    count, ends = len(entry["models"]), np.cumsum(entry["counts"])
    supports = np.split(entry["support"], ends[: count - 1])
    numbers = np.split(entry["numbers"], ends[:-1])
    return [
        Model(support, coef, bias, weights if len(weights) else None, constant, converged)
        for support, coef, weights, (bias, constant, converged) in zip(
            supports, numbers[:count], numbers[count:], entry["models"], strict=True
        )
    ]
