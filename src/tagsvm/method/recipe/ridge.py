"""Kernel ridge regression over landmark images (Nyström's method), on a pool of any size.

With K the (pool, landmarks) kernel values, it minimises Σ w (t - Kα - b)² + λ αᵀ K_landmarks α.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from tagsvm.method.svm.threads import run_all, serial_blas

CHUNK = 1400  # pool rows whose kernel values are held at a time, on each thread
JITTER = 1e-4  # on the diagonal of K_landmarks, which equal photos make singular
SLACK = 1e-6  # keeps the held-out scores finite where one group is the whole pool
OCTAVES = np.array([-2, -1, 0, 1, 2])  # the strengths tried are the usual one times 2 to these powers

KernelRows = Callable[[np.ndarray], np.ndarray]
"""From pool positions (n,) to their kernel values against the landmarks (n, m)."""


def usual_strength(pool_size: float) -> float:
    """λ for an average concept."""
    return float(np.sqrt(pool_size) / 30)


@dataclass(frozen=True)
class Fit:
    """α (landmarks, targets); and each target's b, λ, and log evidence above that of pure noise."""

    coef: np.ndarray
    bias: np.ndarray
    strength: np.ndarray
    evidence: np.ndarray


class Ridge:
    """One pass serves all `targets` (pool, targets) and strengths. `landmarks` are pool positions."""

    def __init__(
        self,
        kernel_rows: KernelRows,
        landmarks: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        threads: int = 1,
    ) -> None:
        self._kernel_rows = kernel_rows
        self._targets = targets
        self._weights = weights
        self._size = float(weights.sum())
        self._threads = threads
        self._factors: dict[float, np.ndarray] = {}
        self._target_mean = np.einsum("i,ij->j", weights, targets, dtype=np.float64) / self._size
        among = kernel_rows(landmarks).astype(np.float64)
        self._penalty = (among + among.T) / 2 + JITTER * np.eye(len(landmarks))
        rough_mean = among.mean(axis=0)  # taken off early, so that the sums keep their digits

        def chunk_sums(start: int) -> list[np.ndarray]:
            positions = np.arange(start, min(start + CHUNK, len(targets)))
            root = np.sqrt(weights[positions])
            values = (kernel_rows(positions) - rough_mean) * root[:, None]
            centred = (targets[start : start + CHUNK] - self._target_mean) * root[:, None]
            return [values.T @ values, values.T @ centred, root @ values, (centred**2).sum(axis=0)]

        starts = range(0, len(targets), CHUNK)
        totals = [0.0] * 4
        with serial_blas():
            for first in range(0, len(starts), threads):
                for sums in run_all(chunk_sums, starts[first : first + threads], threads):
                    for index, part in enumerate(sums):
                        totals[index] += part
            self._log_penalty = np.log(np.linalg.cholesky(self._penalty).diagonal()).sum()
        self._scatter, self._cross, total, self._squares = map(np.asarray, totals)
        self._scatter -= np.outer(total, total / self._size)
        self._mean = rough_mean + total / self._size

    def _factor(self, strength: float) -> np.ndarray:
        if strength not in self._factors:
            self._factors[strength] = np.linalg.cholesky(self._scatter / strength + self._penalty)
        return self._factors[strength]

    def fit(self, strength: float) -> Fit:
        """The solution at one λ. The evidence is that of a Gaussian process, with its noise level fitted."""
        with serial_blas():
            lower = self._factor(strength)
            half = solve_triangular(lower, self._cross, lower=True, check_finite=False)
            coef = solve_triangular(lower, half / strength, lower=True, trans="T", check_finite=False)
            bias = self._target_mean - self._mean @ coef
        explained = (half**2).sum(axis=0) / strength / np.maximum(self._squares, 1e-300)
        complexity = np.log(lower.diagonal()).sum() - self._log_penalty
        evidence = -self._size / 2 * np.log1p(-explained) - complexity
        return Fit(coef, bias, np.full(len(bias), strength), evidence)

    def fit_adapted(self) -> Fit:
        """Each target at the λ midway, in logs, between the usual one and that of the best evidence.

        The evidence alone would also fit what tags share beyond the concept, such as one owner's album.
        """
        usual = usual_strength(self._size)
        tried = run_all(self.fit, list(usual * 4.0**OCTAVES), self._threads)
        strengths = usual * 2.0 ** OCTAVES[np.argmax([fit.evidence for fit in tried], axis=0)]
        fits = {strength: self.fit(strength) for strength in set(strengths)}
        chosen = list(enumerate(fits[strength] for strength in strengths))
        return Fit(
            np.column_stack([fit.coef[:, target] for target, fit in chosen]),
            np.array([fit.bias[target] for target, fit in chosen]),
            strengths,
            np.array([fit.evidence[target] for target, fit in chosen]),
        )

    def held_out(self, fit: Fit, groups: np.ndarray) -> np.ndarray:
        """Each photo's scores (targets, pool) as if the fit had left out its group. Nothing is refitted.

        With H the hat matrix before weighting, leaving out a group takes H (I - WH)⁻¹ W (t - f) from its
        fitted values f, where all are restricted to that group.
        """
        scores = np.empty(self._targets.shape[::-1], np.float32)
        lowers = {one: self._factor(one).astype(np.float32) for one in set(fit.strength)}

        def score_chunk(positions: np.ndarray) -> None:
            values = self._kernel_rows(positions)
            fitted = values @ fit.coef + fit.bias
            weights = self._weights[positions]
            residuals = (self._targets[positions] - fitted) * weights[:, None]
            centred = (values - self._mean).astype(np.float32)
            for strength, lower in lowers.items():
                own = np.flatnonzero(fit.strength == strength)
                whitened = solve_triangular(lower, centred.T, lower=True, check_finite=False).T
                for members in _by_size(groups[positions]):
                    block = whitened[members].astype(np.float64)
                    hat = block @ block.swapaxes(1, 2) / strength + 1 / self._size
                    rest = (1 + SLACK) * np.eye(members.shape[1]) - weights[members][..., None] * hat
                    cells = members[..., None], own
                    fitted[cells] -= hat @ np.linalg.solve(rest, residuals[cells])
            scores[:, positions] = fitted.T

        order = np.argsort(groups, kind="stable")
        cuts = np.unique(np.searchsorted(groups[order], groups[order[::CHUNK]]))
        with serial_blas():
            run_all(score_chunk, np.split(order, cuts[1:]), self._threads)
        return scores


def _by_size(groups: np.ndarray) -> list[np.ndarray]:
    """For sorted groups, the positions (groups, size) of the members of those of each size."""
    _, starts, sizes = np.unique(groups, return_index=True, return_counts=True)
    return [starts[sizes == size][:, None] + np.arange(size) for size in np.unique(sizes)]
