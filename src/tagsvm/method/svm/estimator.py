"""The weighted SVM as a scikit-learn classifier, on the solvers that the study uses."""

import reprlib
import warnings
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from tagsvm.errors import InputError
from tagsvm.method.svm.kernels import Kernel, Kind, chi2_shift, pool_kernel
from tagsvm.method.svm.memory import check_size
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import train
from tagsvm.method.svm.wild import wild_rows

_FLOATS = [np.float64, np.float32]


def _merge_repeats(x: np.ndarray, positive: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One row number for each distinct weighted sample, in an order set by content, and its total weight.

    So a weight of 2 gives exactly the model of a repeated row, and the order of the rows changes nothing.
    """
    kept = np.flatnonzero(weight)
    samples = np.column_stack([x[kept], positive[kept]])
    keys = samples.view(f"V{samples[0].nbytes}").ravel()
    order = np.argsort(keys, kind="stable")
    samples = samples[order]
    firsts = np.flatnonzero(np.append(True, (samples[1:] != samples[:-1]).any(axis=1)))
    return kept[order[firsts]], np.add.reduceat(weight[kept[order]], firsts)


def _tame_samples(x: np.ndarray, positive: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A mask of the `rows` that are not wild. A whole class that lies far away is data, not a fault."""
    tame = ~np.isin(rows, wild_rows(x, rows))
    if tame.all() or np.ptp(positive[rows[tame]].astype(int)) == 0:
        return np.ones_like(tame)
    wild = reprlib.repr(sorted(rows[~tame].tolist()))
    warnings.warn(
        f"FuzzySVC left out the rows {wild} of X and any copies of them: they lie absurdly far from the "
        "others. Check them for fill values such as -9999.",
        stacklevel=3,
    )
    return tame


class FuzzySVC(ClassifierMixin, BaseEstimator):
    """A two-class SVM in which a sample's errors cost its class's Q times its own weight (equation 1).

    Wild rows, such as those filled with -9999, are left out of the fit with a warning that names them.

    Parameters
    ----------
    kernel : "rbf", "linear" or "chi2"
        "chi2" is exp(-gamma Σ (x-y)²/(x+y)). Signed features are fine: a column's minimum over the
        training samples is subtracted if it is negative, and the result is clipped at 0.
    gamma : "scale", "auto" or float
        "scale" is 1/(n_features · the weighted variance of X) for "rbf", as in `SVC`, and 1/(the mean
        distance between distinct samples) for "chi2". "auto" is 1/n_features.
    q_pos, q_neg : float
        The costs Q+ of `classes_[1]` and Q- of `classes_[0]`. Setting both to C gives `SVC(C=C)`.

    Attributes
    ----------
    classes_, intercept_, n_features_in_, feature_names_in_
        As in `SVC`.
    coef_ : (1, n_features)
        With the linear kernel only.
    support_, support_vectors_, dual_coef_
        As in `SVC`, with repeated samples merged. Empty with the linear kernel.
    kernel_ : Kernel
        The kernel with its fitted gamma and shift.
    constant_ : bool
        Whether the optimum gives every sample the same score.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "kernel": [StrOptions({"linear", "rbf", "chi2"})],
        "gamma": [StrOptions({"scale", "auto"}), Interval(Real, 0, None, closed="left")],
        "q_pos": [Interval(Real, 0, None, closed="neither")],
        "q_neg": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self, kernel: Kind = "rbf", gamma: float | str = "scale", q_pos: float = 1.0, q_neg: float = 1.0
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.q_pos = q_pos
        self.q_neg = q_neg

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _fitted_kernel(self, x: np.ndarray, weight: np.ndarray) -> Kernel:
        rows = np.arange(len(x))
        if self.kernel == "chi2" and self.gamma == "scale":
            # A fifth of the rows at most, so that choosing gamma stays cheap beside the Gram matrix.
            return pool_kernel("chi2", x, rows, sample=min(max(len(x) // 5, 100), 1000))
        # Centring changes no distance, and keeps the digits that a large offset would take from float32.
        shift = chi2_shift(x, rows) if self.kernel == "chi2" else x.mean(axis=0, dtype=np.float64)
        if self.kernel == "linear":
            return Kernel("linear", 0, shift)
        if not isinstance(self.gamma, str):
            return Kernel(self.kernel, float(self.gamma), shift)
        variance = 1.0
        if self.gamma == "scale":
            deviations = x - np.average(x.mean(axis=1, dtype=np.float64), weights=weight)
            variance = np.average(np.einsum("ij,ij->i", deviations, deviations), weights=weight) / x.shape[1]
        return Kernel(self.kernel, 1 / (x.shape[1] * variance) if variance else 1.0, shift)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on X (n, d) and two classes y (n,). `sample_weight` (n,) is the paper's q."""
        self._validate_params()
        x, labels = validate_data(self, X, y, dtype=_FLOATS, order="C")
        if labels.dtype.kind not in "biu":  # those always pass, and the check is a fifth of a small fit
            check_classification_targets(labels)
        weight = _check_sample_weight(sample_weight, x, dtype=np.float64, ensure_non_negative=True)
        check_size(self.kernel, int(np.count_nonzero(weight)))
        classes = np.unique(labels)
        if len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported, but y has {len(classes)} classes. "
                "Train one FuzzySVC per class, for instance with OneVsRestClassifier."
            )
        if len(classes) < 2:
            raise InputError("y has only one class. Give samples of two classes.")
        positive = labels == classes[1]
        if not (weight[positive].any() and weight[~positive].any()):
            raise InputError("All samples of one class have a weight of zero. Give each class some weight.")
        rows, weight = _merge_repeats(x, positive, weight)
        tame = _tame_samples(x, positive, rows)
        rows, weight = rows[tame], weight[tame]
        x, positive = x[rows], positive[rows]

        kernel = self._fitted_kernel(x, weight)
        cost = np.where(positive, self.q_pos, self.q_neg) * weight
        (model,) = train(x, positive, cost[None], kernel)
        if not model.converged:
            message = "FuzzySVC did not converge. Scale the features, or lower q_pos and q_neg."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        self.classes_, self.kernel_, self.constant_ = classes, kernel, model.constant
        self.support_, self.support_vectors_ = rows[model.support], x[model.support]
        self.dual_coef_ = model.coef[None]
        self._model = replace(model, support=np.arange(len(model.support)))
        offset = 0 if model.weights is None else model.weights @ np.asarray(kernel.shift)
        self.intercept_ = np.array([model.bias - offset])
        return self

    @property
    def coef_(self) -> np.ndarray:
        check_is_fitted(self)
        if self._model.weights is None:
            raise AttributeError("coef_ is only available with the linear kernel.")
        return self._model.weights[None]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The scores (n,) of X (n, d). Positive ones stand for `classes_[1]`."""
        check_is_fitted(self)
        x = validate_data(self, X, dtype=_FLOATS, reset=False)
        return score([self._model], self.kernel_, self.support_vectors_, x)[0].astype(np.float64)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The classes (n,) of X (n, d)."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]
