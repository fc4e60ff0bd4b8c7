"""Kernel ridge regression over landmark images (Nyström's method), on a pool of any size.

With K the (pool, landmarks) kernel values, it minimises |t - Kα - b|² + λ αᵀ K_landmarks α.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import solve_triangular

from tagsvm.method.svm.threads import run_all, serial_blas

CHUNK = 1400  # pool rows whose kernel values are held at a time, on each thread
JITTER = 1e-4  # on the diagonal of K_landmarks, which equal photos make singular
OCTAVES = np.array([-2, -1, 0, 1, 2])  # the strengths tried are the usual one times 2 to these powers

KernelRows = Callable[[np.ndarray], np.ndarray]
"""From pool positions (n,) to their kernel values against the landmarks (n, m)."""


def usual_strength(pool_size: int) -> float:
    """λ for an average concept."""
    return float(np.sqrt(pool_size) / 30)


@dataclass(frozen=True)
class Fit:
    """α (landmarks, targets) and b (targets,); and each target's log evidence above that of pure noise."""

    coef: np.ndarray
    bias: np.ndarray
    evidence: np.ndarray


class Ridge:
    """One pass serves all `targets` (pool, targets) and strengths. `landmarks` are pool positions."""

    def __init__(
        self, kernel_rows: KernelRows, landmarks: np.ndarray, targets: np.ndarray, threads: int = 1
    ) -> None:
        self._size, self._threads = len(targets), threads
        self._target_mean = targets.mean(axis=0, dtype=np.float64)
        among = kernel_rows(landmarks).astype(np.float64)
        self._penalty = (among + among.T) / 2 + JITTER * np.eye(len(landmarks))
        rough_mean = among.mean(axis=0)  # taken off early, so that the sums keep their digits

        def chunk_sums(start: int) -> list[np.ndarray]:
            values = kernel_rows(np.arange(start, min(start + CHUNK, self._size))) - rough_mean
            centred = targets[start : start + CHUNK] - self._target_mean
            return [values.T @ values, values.T @ centred, values.sum(axis=0), (centred**2).sum(axis=0)]

        starts, totals = range(0, self._size, CHUNK), [0.0] * 4
        with serial_blas():
            for first in range(0, len(starts), threads):
                for sums in run_all(chunk_sums, starts[first : first + threads], threads):
                    for index, part in enumerate(sums):
                        totals[index] += part
            self._log_penalty = np.log(np.linalg.cholesky(self._penalty).diagonal()).sum()
        self._scatter, self._cross, total, self._squares = map(np.asarray, totals)
        self._scatter -= np.outer(total, total / self._size)
        self._mean = rough_mean + total / self._size

    def fit(self, strength: float) -> Fit:
        """The solution at one λ. The evidence is that of a Gaussian process, with its noise level fitted."""
        with serial_blas():
            lower = np.linalg.cholesky(self._scatter / strength + self._penalty)
            half = solve_triangular(lower, self._cross, lower=True, check_finite=False)
            coef = solve_triangular(lower, half / strength, lower=True, trans="T", check_finite=False)
        explained = (half**2).sum(axis=0) / strength / np.maximum(self._squares, 1e-300)
        complexity = np.log(lower.diagonal()).sum() - self._log_penalty
        evidence = -self._size / 2 * np.log1p(-explained) - complexity
        return Fit(coef, self._target_mean - self._mean @ coef, evidence)

    def fit_adapted(self) -> Fit:
        """Each target at the λ midway, in logs, between the usual one and that of the best evidence.

        The evidence alone would also fit what tags share beyond the concept, such as one owner's album.
        """
        at_octave = cache(lambda octave: self.fit(usual_strength(self._size) * 2.0**octave))
        tried = run_all(at_octave, list(2 * OCTAVES), self._threads)
        chosen = [at_octave(octave) for octave in OCTAVES[np.argmax([fit.evidence for fit in tried], axis=0)]]
        return Fit(
            np.column_stack([fit.coef[:, target] for target, fit in enumerate(chosen)]),
            np.array([fit.bias[target] for target, fit in enumerate(chosen)]),
            np.array([fit.evidence[target] for target, fit in enumerate(chosen)]),
        )
