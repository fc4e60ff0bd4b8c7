"""A detector's parts, one a feature, and their late fusion. The study and the tool both score here."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tagsvm.method.svm.kernels import Kernel
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import Model


@dataclass(frozen=True)
class Part:
    """One feature's kernel and its models, such as one a concept. The models' `support` indexes `vectors`."""

    kernel: Kernel
    models: list[Model]
    vectors: np.ndarray


def fuse(parts: Iterable[Part], features: Iterable[np.ndarray], threads: int = 1) -> np.ndarray:
    """The mean decision value over the features, each (images, dimensions): (models, images).

    Given generators, it holds one feature at a time.
    """
    total, count = None, 0
    for part, values in zip(parts, features, strict=True):
        total, count = score(part.models, part.kernel, part.vectors, values, threads, total), count + 1
    assert total is not None
    total /= count
    return total
