"""The linear, RBF and χ² kernels, and the choice of γ from a pool of images."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from tagsvm.errors import InputError, suggest
from tagsvm.method.seeds import generator
from tagsvm.method.svm import blocks
from tagsvm.method.svm.compiling import compiled_sums
from tagsvm.method.svm.lanes import LANES
from tagsvm.method.svm.wild import chunks, wild_rows

Kind = Literal["linear", "rbf", "chi2"]


@dataclass(frozen=True)
class Kernel:
    """x·y, or exp(-gamma d) with d the squared Euclidean or the χ² distance.

    `shift` (d,) is subtracted from every row first; for χ² the result is clipped at 0.
    """

    kind: Kind
    gamma: float = 0
    shift: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise InputError(f"There is no kernel '{self.kind}'. {suggest(str(self.kind), get_args(Kind))}")
        if not 0 <= self.gamma < np.inf:
            raise InputError(f"gamma is {self.gamma}. Give a finite number that is not negative.")

    def shifted(self, x: np.ndarray) -> np.ndarray:
        """Raw features (n, d) less the shift, as a new float64 array."""
        return np.subtract(x, 0 if self.shift is None else self.shift, dtype=np.float64, order="C")

    def prepare(self, x: np.ndarray) -> np.ndarray:
        """Raw features (n, d) as the float32 rows that `blocks` works on."""
        if self.kind == "linear":
            return self.shifted(x).astype(np.float32)
        as_rows = blocks.chi2_rows if self.kind == "chi2" else blocks.rbf_rows
        return as_rows(self.shifted(x), self.gamma)


def check_finite(x: np.ndarray, name: str, first_row: int = 0) -> None:
    """Refuse features (n, d) with NaN or infinity, which the compiled kernels would hide."""
    if not np.isfinite(x).all():
        row = first_row + np.flatnonzero(~np.isfinite(x).all(axis=1))[0]
        raise InputError(f"Row {row} of the {name} has a NaN or infinite feature. Mend it or leave it out.")


@compiled_sums
def _total_chi2_distance(x: np.ndarray) -> float:
    total = 0.0
    for i in range(len(x)):
        for j in range(i):
            for k in range(x.shape[1]):
                total += (x[i, k] - x[j, k]) ** 2 / (x[i, k] + x[j, k] + 1e-300)
    return total


def chi2_shift(features: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each column's minimum over `features[rows]` where that is negative, and 0 elsewhere."""
    return np.min([x.min(axis=0, initial=0) for x in chunks(features, rows)], axis=0)


def pool_kernel(
    kind: Kind, features: np.ndarray, rows: np.ndarray, width: float = 1.0, sample: int = 1000
) -> Kernel:
    """`tame_pool_kernel` on those of the `rows` that are not wild."""
    rows = np.asarray(rows)
    if kind != "linear":
        rows = rows[~np.isin(rows, wild_rows(features, rows))]
    return tame_pool_kernel(kind, features, rows, width, sample)


def tame_pool_kernel(
    kind: Kind, features: np.ndarray, rows: np.ndarray, width: float, sample: int = 1000
) -> Kernel:
    """The kernel with γ = 1/(width m), m being the mean distance within a sample of `features[rows]`.

    If the sampled rows are all equal, m counts as 1.
    """
    if Kernel(kind).kind == "linear":
        return Kernel(kind)
    if len(rows) == 0:
        raise InputError("The pool is empty, so the kernel has no scale. Add training images.")
    chosen = generator(0, "kernel width").choice(len(rows), min(sample, len(rows)), replace=False)
    x = np.array(features[np.sort(rows[chosen])], np.float64, order="C")
    if kind == "chi2":
        shift = chi2_shift(features, rows)
        total = _total_chi2_distance(x - shift)
    else:
        # Centring changes no distance, and keeps the digits that a large offset would take from float32.
        shift, total = x.mean(axis=0), len(x) ** 2 * (x - x[0]).var(axis=0).sum()
    mean = total / (len(x) * (len(x) - 1) / 2) if total else 1.0
    return Kernel(kind, float(1 / (width * mean)), shift)


def kernel_matrix(kernel: Kernel, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The float32 kernel values (len(a), len(b)) between two sets of raw features."""
    if a.shape[1] != b.shape[1]:
        raise InputError(f"Features of {a.shape[1]} and {b.shape[1]} values cannot be compared.")
    check_finite(a, "first set")
    check_finite(b, "second set")
    if kernel.kind == "linear":
        return np.einsum("ik,jk->ij", kernel.shifted(a), kernel.shifted(b)).astype(np.float32)
    block = blocks.chi2_block if kernel.kind == "chi2" else blocks.rbf_block
    rows, tiles = blocks.padded(kernel.prepare(a), blocks.GROUP), blocks.as_tiles(kernel.prepare(b))
    values = np.empty((len(rows), len(tiles) * LANES), np.float32)
    for index, tile in enumerate(tiles):
        block(rows, tile, values, index * LANES, values.shape[1])
    return np.ascontiguousarray(values[: len(a), : len(b)])
