"""Training: equation 1, with hinge loss, a cost per sample and a bias that is not regularised."""

from dataclasses import dataclass

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.svm.blocks import borrowed_square_matrix, fill_gram_matrix
from tagsvm.method.svm.kernels import Kernel, check_finite
from tagsvm.method.svm.linear import LinearProblem
from tagsvm.method.svm.memory import check_size
from tagsvm.method.svm.smo import solve_kernel
from tagsvm.method.svm.threads import run_all, serial_blas

HIGH_COST = 20  # higher costs magnify rounding so much that χ² needs its slower, more exact form


@dataclass
class Model:
    """Scores x as Σ coef·K(support vector, x) + bias or, if linear, as weights·x + bias."""

    support: np.ndarray  # row numbers; empty if linear
    coef: np.ndarray  # αy of each support vector
    bias: float
    weights: np.ndarray | None  # None unless linear
    constant: bool  # every image scores exactly `bias`
    converged: bool


def _check(x: np.ndarray, positive: np.ndarray, costs: np.ndarray) -> None:
    if x.ndim != 2 or positive.shape != (len(x),) or costs.shape[1:] != (len(x),):
        raise InputError(
            f"Features {x.shape}, labels {positive.shape} and costs {costs.shape} do not fit together. "
            "Give shapes (n, d), (n,) and (models, n)."
        )
    check_finite(x, "training set")
    if not (np.isfinite(costs) & (costs >= 0)).all():
        raise InputError("A training cost is negative, NaN or infinite. Give weights of 0 or more.")


def train(
    x: np.ndarray, positive: np.ndarray, costs: np.ndarray, kernel: Kernel, threads: int = 1
) -> list[Model]:
    """One model per row of `costs` (m, n), on raw features (n, d) with boolean labels (n,).

    The number of threads changes no bit of a model.
    """
    x, positive, costs = np.asarray(x), np.asarray(positive, bool), np.ascontiguousarray(costs, np.float64)
    check_size(kernel.kind, len(x))
    _check(x, positive, costs)
    sign, linear = np.where(positive, 1.0, -1.0), kernel.kind == "linear"
    solvable = np.asarray(costs[:, positive].any(axis=1) & costs[:, ~positive].any(axis=1))

    def fit(index: int) -> Model:
        cost, no_rows, no_coef, converged = costs[index], np.empty(0, np.intp), np.empty(0), True
        if solvable[index] and linear:
            weights, bias, converged = problem.solve(cost)
            if weights is not None:
                return Model(no_rows, no_coef, float(bias), weights, False, converged)
        elif solvable[index]:
            coef, bias, converged = solve_kernel(gram, sign, cost)
            if coef is not None:
                return Model(np.flatnonzero(coef), coef[coef != 0], float(bias), None, False, converged)
        # The best constant sides with the class that costs more.
        bias = float(np.sign(cost[positive].sum() - cost[~positive].sum()))
        return Model(no_rows, no_coef, bias, np.zeros(x.shape[1]) if linear else None, True, converged)

    with serial_blas(), borrowed_square_matrix(0 if linear else len(x)) as gram:
        if solvable.any() and linear:
            problem = LinearProblem(x if kernel.shift is None else kernel.shifted(x), sign)
        elif solvable.any():
            fill_gram_matrix(gram, kernel.prepare(x), kernel.kind == "chi2", costs.max() > HIGH_COST, threads)
        return run_all(fit, range(len(costs)), threads)
