"""scikit-learn and scikit-learn-intelex, used well, on one training set, one feature and one thread.

A peer may have several routes through a part, and is credited with its fastest:

    fit native     the peer's own kernel (it has no χ²)
    fit matrix     one Gram matrix for all methods (scikit-learn only: intelex hands this case back to it)
    score native   the peer's `decision_function` (RBF only)
    score matrix   kernel values against the support vectors of any method, in float32 blocks, shared by all
    score weights  one product with the linear models' weights
"""

import time
from collections.abc import Callable, Collection
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics.pairwise import chi2_kernel
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from tagsvm.method.svm.kernels import Kernel

STOCK, INTELEX = "scikit-learn", "scikit-learn-intelex"
# Routes that take longer than another at the study's size: a `skip` for each kernel.
SLOWER = {"linear": [(INTELEX,), (STOCK, "fit native")], "rbf": [(STOCK, "fit native")], "chi2": []}
BLOCK_ROWS = 256
CACHE_MEGABYTES = 1000


class _Fitted(NamedTuple):
    svc: SVC
    support: np.ndarray  # rows of x


def _by_blocks(work: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
    return np.concatenate([work(x[at : at + BLOCK_ROWS]) for at in range(0, len(x), BLOCK_ROWS)])


def _values_against(kernel: Kernel, b: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The function from rows a to the kernel values (len(a), len(b))."""
    if kernel.kind == "linear":
        return lambda a: a @ b.T
    if kernel.kind == "chi2":
        return lambda a: chi2_kernel(a, b, gamma=kernel.gamma)
    # As `rbf_kernel`, which would go through float64 and take the norms of b again for every block.
    scaled, norms = 2 * kernel.gamma * b.T, kernel.gamma * (b * b).sum(axis=1)

    def rbf(a: np.ndarray) -> np.ndarray:
        values = a @ scaled
        values -= norms
        values -= kernel.gamma * (a * a).sum(axis=1, keepdims=True)
        return np.exp(values, out=values)

    return rbf


class _Task:
    """The routes, for one training set and one feature."""

    def __init__(
        self,
        x: np.ndarray,
        positive: np.ndarray,
        costs: np.ndarray,
        kernel: Kernel,
        x_test: np.ndarray,
    ) -> None:
        floor = 0 if kernel.kind == "chi2" else -np.inf
        self.x, self.x_test = (np.maximum(kernel.shifted(a), floor).astype(np.float32) for a in (x, x_test))
        self.positive = positive
        self.costs = costs
        self.kernel = kernel

    def _fit(self, make: Callable[[], SVC], data: np.ndarray, cost: np.ndarray) -> _Fitted:
        svc, rows = make(), np.flatnonzero(cost)
        if len(rows) < len(cost):  # `support_` would not count the samples without weight
            data = data[np.ix_(rows, rows)] if svc.kernel == "precomputed" else data[rows]
        svc.fit(data, self.positive[rows], sample_weight=cost[rows])
        return _Fitted(svc, rows[svc.support_])

    def fit_native(self, peer: str) -> list[_Fitted]:
        options = {"kernel": self.kernel.kind, "gamma": self.kernel.gamma or 1, "cache_size": CACHE_MEGABYTES}
        make = partial(SVC, **options) if peer == STOCK else partial(_intelex_svc(), **options, n_jobs=1)
        return [self._fit(make, self.x, cost) for cost in self.costs]

    def fit_matrix(self) -> list[_Fitted]:
        values = _values_against(self.kernel, self.x)
        gram = _by_blocks(lambda block: values(block).astype(np.float64), self.x)
        make = partial(SVC, kernel="precomputed", cache_size=CACHE_MEGABYTES)
        return [self._fit(make, gram, cost) for cost in self.costs]

    def score_native(self, fitted: list[_Fitted]) -> np.ndarray:
        return np.array([svc.decision_function(self.x_test) for svc, _ in fitted])

    def joint_scorer(self, fitted: list[_Fitted]) -> Callable[[], np.ndarray]:
        """The set-up is left out of the timing, since that is scaled up by the number of images."""
        coef = np.zeros((len(self.x), len(fitted)))
        for column, (svc, support) in enumerate(fitted):
            coef[support, column] = np.ravel(svc.dual_coef_)
        bias = np.array([np.ravel(svc.intercept_) for svc, _ in fitted])
        if self.kernel.kind == "linear":
            weights = (self.x.T @ coef).astype(np.float32)
            return lambda: (self.x_test @ weights).T + bias
        used = coef.any(axis=1)
        values, coef = _values_against(self.kernel, self.x[used]), coef[used].astype(np.float32)
        return lambda: _by_blocks(lambda block: values(block) @ coef, self.x_test).T + bias


def _intelex_svc() -> type[SVC]:
    from sklearnex.svm import SVC as IntelexSVC

    return IntelexSVC


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The CPU seconds of a call, and its result."""
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def time_peers(
    x: np.ndarray,
    positive: np.ndarray,
    costs: np.ndarray,
    kernel: Kernel,
    x_test: np.ndarray,
    skip: Collection[tuple[str, ...]] = (),
) -> dict[str, dict[str, Any]]:
    """Fit one model per row of `costs` (m, n), each with two classes, and score `x_test`, with each peer.

    Returns {peer: {"fit": time, "score": time, "scores": (m, len(x_test)), "routes": {route: time}}}, in CPU
    seconds. A peer that is not installed, has no route for the kernel, or is skipped is left out.
    `skip` holds (peer,) or (peer, route).
    """
    task, results = _Task(x, positive, costs, kernel, x_test), {}
    for peer in (STOCK, INTELEX) if find_spec("sklearnex") else (STOCK,):
        fits: dict[str, Callable[[], Any]] = {}
        if kernel.kind != "chi2":
            fits["fit native"] = partial(task.fit_native, peer)
        if peer == STOCK:
            fits["fit matrix"] = task.fit_matrix
        fits = {route: work for route, work in fits.items() if (peer, route) not in skip}
        if (peer,) in skip or not fits:
            continue
        if peer == INTELEX:  # its import and first call are not part of a fit
            _intelex_svc()(n_jobs=1).fit(np.eye(4, dtype=np.float32), [0, 1, 0, 1])
        with threadpool_limits(1, user_api="blas"):
            fitted = {route: timed(work) for route, work in fits.items()}
            _, models = next(iter(fitted.values()))
            together = "score weights" if kernel.kind == "linear" else "score matrix"
            scored = {together: timed(task.joint_scorer(models))}
            if kernel.kind == "rbf" and "fit native" in fitted and (peer, "score native") not in skip:
                scored["score native"] = timed(task.score_native, models)
        results[peer] = {
            "fit": min(seconds for seconds, _ in fitted.values()),
            "score": min(seconds for seconds, _ in scored.values()),
            "scores": scored[together][1],
            "routes": {route: seconds for route, (seconds, _) in (fitted | scored).items()},
        }
    return results
