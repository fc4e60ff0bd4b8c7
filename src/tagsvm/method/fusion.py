"""The one form of a trained model: a part for each feature, and their late fusion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import scipy

from tagsvm.method.flags import Flag
from tagsvm.method.svm.kernels import Kernel, kernel_matrix
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.threads import run_all
from tagsvm.method.svm.training import Model, train

VOTED_ROWS = 512  # images whose kernel values are held at a time, on each thread


@dataclass(frozen=True)
class Part:
    """One feature's kernel and its models, such as one a concept. The models' `support` indexes `vectors`.

    Under a non-linear kernel, a model's `weights` add a linear term. With `neighbours`, an image gets
    the coefficients of that many nearest support vectors, each in full, and none of the others.
    """

    kernel: Kernel
    models: list[Model]
    vectors: np.ndarray
    neighbours: int = 0

    def only(self, index: int) -> Self:
        """One of the models, with no vectors but its own."""
        model = self.models[index]
        own = replace(model, support=np.arange(len(model.support)))
        return replace(self, models=[own], vectors=np.asarray(self.vectors[model.support]))

    def scores(self, values: np.ndarray, threads: int = 1, out: np.ndarray | None = None) -> np.ndarray:
        """The decision values (models, images), added to `out` if it is given."""
        if self.neighbours:
            votes = self._votes(values, threads)
            return votes if out is None else np.add(out, votes, out=out)
        out = score(self.models, self.kernel, self.vectors, values, threads, out)
        if self.kernel.kind != "linear" and any(model.weights is not None for model in self.models):
            terms = [replace(model, bias=0.0) for model in self.models]
            score(terms, Kernel("linear"), self.vectors, values, threads, out)
        return out

    def _votes(self, values: np.ndarray, threads: int) -> np.ndarray:
        """The models share their support."""
        voters = np.asarray(self.vectors[self.models[0].support])
        coef = np.column_stack([model.coef for model in self.models])
        bias = np.array([model.bias for model in self.models])
        votes = np.empty((len(self.models), len(values)), np.float32)

        def vote(start: int) -> None:
            similarity = kernel_matrix(self.kernel, values[start : start + VOTED_ROWS], voters)
            edge = np.partition(similarity, -self.neighbours)[:, [-self.neighbours]]
            near = scipy.sparse.csr_array(similarity >= edge)
            # Ties at the edge all vote, and so each counts for less.
            shares = self.neighbours / near.sum(axis=1)[:, None]
            votes[:, start : start + VOTED_ROWS] = (near @ coef * shares + bias).T

        run_all(vote, range(0, len(values), VOTED_ROWS), threads)
        return votes


def fit_svms(
    features: Sequence[np.ndarray],
    kernels: Sequence[Kernel],
    rows: np.ndarray,
    positive: np.ndarray,
    costs: np.ndarray,
    threads: int = 1,
) -> list[Part]:
    """Equation 1 on the `rows` of each feature, once for each row of `costs` (models, rows).

    A part's vectors are its whole feature, so that the models of many concepts can be scored together.
    """
    parts = []
    for values, kernel in zip(features, kernels, strict=True):
        models = train(values[rows], positive, costs, kernel, threads)
        parts.append(Part(kernel, [replace(one, support=rows[one.support]) for one in models], values))
    return parts


def fuse(parts: Iterable[Part], features: Iterable[np.ndarray], threads: int = 1) -> np.ndarray:
    """The mean decision value over the features, each (images, dimensions): (models, images).

    Given generators, it holds one feature at a time.
    """
    total = None
    count = 0
    for part, values in zip(parts, features, strict=True):
        total = part.scores(values, threads, total)
        count += 1
    assert total is not None
    total /= count
    return total


def model_flags(parts: Sequence[Part], index: int) -> tuple[Flag, ...]:
    """What is amiss with one model, on any feature."""
    models = [part.models[index] for part in parts]
    flags = {
        Flag.CONSTANT_MODEL: any(model.constant for model in models),
        Flag.NOT_CONVERGED: not all(model.converged for model in models),
    }
    return tuple(flag for flag in flags if flags[flag])
