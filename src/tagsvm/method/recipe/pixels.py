"""The pool's features as one kernel: a weighted sum of each feature's own."""

import numpy as np

from tagsvm.method.fusion import Part
from tagsvm.method.recipe.bursts import burst_groups
from tagsvm.method.recipe.interface import Pool, PoolFeature
from tagsvm.method.recipe.ridge import Fit, Ridge
from tagsvm.method.selection import pool_order
from tagsvm.method.svm.kernels import kernel_matrix, pool_kernel
from tagsvm.method.svm.training import Model

LANDMARKS = 1600
PROBE_LANDMARKS = 128
EVIDENCE_FLOOR = 3.0  # nats added to each evidence, so that features with next to none count alike
# A network's embedding is nearly linear in what a photo shows, so its kernel is wider. Its length tells it.
EMBEDDING_DIMENSIONS = 256
EMBEDDING_WIDTH = 3


def _width(feature: PoolFeature) -> float:
    is_embedding = feature.kernel == "rbf" and feature.values.shape[1] >= EMBEDDING_DIMENSIONS
    return EMBEDDING_WIDTH if is_embedding else 1


class PoolPixels:
    """Regression on a pool's features. `shares` are the features' weights in the kernel, and sum to 1."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._kernels = {
            name: pool_kernel(one.kernel, one.values, pool.rows, _width(one))
            for name, one in pool.features.items()
        }
        self._order = pool_order(pool.seed, len(pool))
        self.shares = dict.fromkeys(pool.features, 1 / len(pool.features))

    def ridge(self, targets: np.ndarray, weights: np.ndarray, landmarks: int) -> Ridge:
        """The problem of `targets` (concepts, pool), with a weight for each photo."""
        return self._ridge(self.shares, targets, weights, landmarks)

    def weigh_features(self, targets: np.ndarray, weights: np.ndarray) -> None:
        """Set the shares from how well each feature alone explains the targets on average.

        Features that come within half of the best count alike, since they make up for each other's errors.
        """
        varying = np.ptp(targets, axis=1) > 0
        if len(self.shares) > 1 and varying.any():
            probes = (self._ridge({name: 1}, targets, weights, PROBE_LANDMARKS) for name in self.shares)
            evidence = (
                np.array([one.fit_adapted().evidence[varying].clip(0).mean() for one in probes])
                + EVIDENCE_FLOOR
            )
            shares = np.minimum(2 * evidence / evidence.max(), 1) ** 2
            self.shares = dict(zip(self.shares, (shares / shares.sum()).tolist(), strict=True))

    def parts(self, fit: Fit) -> dict[str, Part]:
        """A fit of `ridge` as one model a feature and concept, whose late fusion is the fit."""
        support = self._pool.rows[self._landmarks(len(fit.coef))]
        parts = {}
        for name, share in self.shares.items():
            models = [
                Model(support, coef * share * len(self.shares), float(bias), None, not coef.any(), True)
                for coef, bias in zip(fit.coef.T, fit.bias, strict=True)
            ]
            parts[name] = Part(self._kernels[name], models, self._pool.features[name].values)
        return parts

    def bursts(self) -> np.ndarray:
        """A number for each photo, which the photos of a burst and their copies share."""

        def distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
            vectors = {name: self._pool.values(name, others) for name in self.shares}
            return -np.log(self._kernel(self.shares, some, vectors).clip(1e-30, 1))

        return burst_groups(distances, len(self._pool), self._pool.seed, self._pool.threads)

    def _ridge(self, shares: dict[str, float], targets: np.ndarray, weights: np.ndarray, count: int) -> Ridge:
        landmarks = self._landmarks(count)
        vectors = {name: self._pool.values(name, landmarks) for name in shares}
        return Ridge(
            lambda positions: self._kernel(shares, positions, vectors),
            landmarks,
            targets.T,
            weights,
            self._pool.threads,
        )

    def _kernel(
        self, shares: dict[str, float], positions: np.ndarray, vectors: dict[str, np.ndarray]
    ) -> np.ndarray:
        terms = (
            share * kernel_matrix(self._kernels[name], self._pool.values(name, positions), vectors[name])
            for name, share in shares.items()
        )
        return sum(terms, next(terms))

    def _landmarks(self, count: int) -> np.ndarray:
        return np.sort(self._order[:count])
