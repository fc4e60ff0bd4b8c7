"""A detector's parts, one a feature, and their late fusion. Both recipes are scored here."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tagsvm.method.svm.kernels import Kernel
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import Model


@dataclass(frozen=True)
class Part:
    """One feature's kernel and its model of each concept. The models' `support` indexes `vectors`."""

    kernel: Kernel
    models: list[Model]
    vectors: np.ndarray


def fuse(parts: Sequence[Part], features: Sequence[np.ndarray], threads: int = 1) -> np.ndarray:
    """The mean decision value over the features, each (images, dimensions): (concepts, images)."""
    total = np.zeros((len(parts[0].models), len(features[0])), np.float32)
    for part, values in zip(parts, features, strict=True):
        score(part.models, part.kernel, part.vectors, values, threads, total)
    total /= len(parts)
    return total
