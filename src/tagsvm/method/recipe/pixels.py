"""The pool's features as one kernel: a weighted sum of each feature's own."""

from collections.abc import Sequence

import numpy as np

from tagsvm.method.fusion import Part, fuse
from tagsvm.method.recipe.interface import Pool
from tagsvm.method.recipe.ridge import Fit, Ridge
from tagsvm.method.selection import pool_order
from tagsvm.method.svm.kernels import kernel_matrix, pool_kernel
from tagsvm.method.svm.training import Model

LANDMARKS = 1600
PROBE_LANDMARKS = 128
EVIDENCE_FLOOR = 3.0  # nats added to each evidence, so that features with next to none count alike
SCORED_ROWS = 2**15  # that are read from the pool at a time


class PoolPixels:
    """Regression on a pool's features."""

    def __init__(self, pool: Pool) -> None:
        self._names = list(pool.features)
        self._features = [one.values for one in pool.features.values()]
        self._rows = pool.rows
        self._threads = pool.threads
        self._kernels = [pool_kernel(one.kernel, one.values, pool.rows) for one in pool.features.values()]
        self._order = pool_order(pool.seed, len(pool))

    def ridge(self, targets: np.ndarray, weights: np.ndarray, landmarks: int) -> Ridge:
        """The problem of `targets` (pool, concepts), with a weight for each feature."""
        vectors = self._vectors(landmarks)

        def kernel_rows(positions: np.ndarray) -> np.ndarray:
            total = np.zeros((len(positions), len(vectors[0])), np.float32)
            for index in np.flatnonzero(weights).tolist():
                values = self._features[index][self._rows[positions]]
                total += np.float32(weights[index]) * kernel_matrix(
                    self._kernels[index], values, vectors[index]
                )
            return total

        return Ridge(kernel_rows, self._landmarks(landmarks), targets, self._threads)

    def parts(self, fit: Fit, weights: np.ndarray) -> dict[str, Part]:
        """A fit of `ridge` as one model a feature and concept, whose late fusion is the fit."""
        support = self._rows[self._landmarks(len(fit.coef))]
        parts = []
        for kernel, vectors, weight in zip(self._kernels, self._features, weights, strict=True):
            models = [
                Model(support, coef * weight * len(weights), float(bias), None, not coef.any(), True)
                for coef, bias in zip(fit.coef.T, fit.bias, strict=True)
            ]
            parts.append(Part(kernel, models, vectors))
        return dict(zip(self._names, parts, strict=True))

    def scores(self, parts: Sequence[Part]) -> np.ndarray:
        """The pool's own scores: (concepts, pool)."""
        batches = np.split(self._rows, range(SCORED_ROWS, len(self._rows), SCORED_ROWS))
        return np.hstack([fuse(parts, [x[rows] for x in self._features], self._threads) for rows in batches])

    def feature_weights(self, targets: np.ndarray) -> np.ndarray:
        """Weights that sum to 1, from how well each feature alone explains the targets on average.

        Features that come within half of the best count alike, since they make up for each other's errors.
        """
        if len(self._features) == 1:
            return np.ones(1)
        probes = (self.ridge(targets, alone, PROBE_LANDMARKS) for alone in np.eye(len(self._features)))
        evidence = np.array(
            [probe.fit_adapted().evidence.clip(0).mean() + EVIDENCE_FLOOR for probe in probes]
        )
        weights = np.minimum(2 * evidence / evidence.max(), 1) ** 2
        return weights / weights.sum()

    def _landmarks(self, count: int) -> np.ndarray:
        return np.sort(self._order[:count])

    def _vectors(self, landmarks: int) -> list[np.ndarray]:
        return [np.asarray(values[self._rows[self._landmarks(landmarks)]]) for values in self._features]
