"""Training: equation 1, with hinge loss, a cost per sample and a bias that is not regularised."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tagsvm.errors import InputError
from tagsvm.method.svm.blocks import borrowed_square_matrix, fill_gram_matrix
from tagsvm.method.svm.kernels import Kernel, check_finite
from tagsvm.method.svm.linear import LinearProblem
from tagsvm.method.svm.memory import check_size
from tagsvm.method.svm.smo import solve_kernel
from tagsvm.method.svm.threads import run_all, serial_blas

HIGH_COST = 20  # higher costs magnify rounding so much that a kernel needs its slower, more exact form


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


def _constant_model(sign: np.ndarray, cost: np.ndarray, weights: np.ndarray | None, converged: bool) -> Model:
    """The best constant sides with the class that costs more."""
    bias = float(np.sign(cost[sign > 0].sum() - cost[sign < 0].sum()))
    return Model(np.empty(0, np.intp), np.empty(0), bias, weights, True, converged)


def _has_both_classes(sign: np.ndarray, cost: np.ndarray) -> bool:
    return bool(cost[sign > 0].any() and cost[sign < 0].any())


def _train_linear(x: np.ndarray, sign: np.ndarray, costs: np.ndarray, threads: int) -> list[Model]:
    problem = LinearProblem(x, sign)

    def fit(cost: np.ndarray) -> Model:
        weights, bias, converged = problem.solve(cost) if _has_both_classes(sign, cost) else (None, 0, True)
        if weights is None:
            return _constant_model(sign, cost, np.zeros(x.shape[1]), converged)
        return Model(np.empty(0, np.intp), np.empty(0), float(bias), weights, False, converged)

    return run_all(fit, list(costs), threads)


def _train_nonlinear(
    x: np.ndarray, sign: np.ndarray, costs: np.ndarray, kernel: Kernel, threads: int
) -> list[Model]:
    def fit(cost: np.ndarray) -> Model:
        coef, bias, converged = solve_kernel(gram, sign, cost)
        if coef is None:
            return _constant_model(sign, cost, None, converged)
        return Model(np.flatnonzero(coef), coef[coef != 0], float(bias), None, False, converged)

    # A model's own costs choose the kernel's form, so that its companions change none of its bits.
    by_form = defaultdict(list)
    for index, cost in enumerate(costs):
        if _has_both_classes(sign, cost):
            by_form[cost.max() > HIGH_COST].append(index)
    models = [_constant_model(sign, cost, None, True) for cost in costs]
    with borrowed_square_matrix(len(x)) as gram:
        for careful, indices in by_form.items():
            fill_gram_matrix(gram, kernel.prepare(x), kernel.kind == "chi2", careful, threads)
            for index, model in zip(indices, run_all(fit, list(costs[indices]), threads), strict=True):
                models[index] = model
    return models


def train(
    x: np.ndarray, positive: np.ndarray, costs: np.ndarray, kernel: Kernel, threads: int = 1
) -> list[Model]:
    """One model per row of `costs` (m, n), on raw features (n, d) with boolean labels (n,).

    Neither the other rows nor the number of threads changes any bit of a model.
    """
    x, positive, costs = np.asarray(x), np.asarray(positive, bool), np.ascontiguousarray(costs, np.float64)
    check_size(kernel.kind, len(x))
    _check(x, positive, costs)
    sign = np.where(positive, 1.0, -1.0)
    with serial_blas():
        if kernel.kind == "linear":
            return _train_linear(x if kernel.shift is None else kernel.shifted(x), sign, costs, threads)
        return _train_nonlinear(x, sign, costs, kernel, threads)
