import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import chi2_kernel
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from tagsvm.errors import InputError
from tagsvm.method.svm import smo
from tagsvm.method.svm.estimator import FuzzySVC


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((200, 6))
    return x + 3, np.where(x[:, 0] + rng.standard_normal(200) > 1, "yes", "no"), rng.random(200)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "chi2"])
def test_scikit_learns_checks(kernel):
    results = check_estimator(FuzzySVC(kernel), on_skip=None)
    passed = {result["check_name"] for result in results if result["status"] == "passed"}
    assert "check_sample_weight_equivalence_on_dense_data" in passed


@pytest.mark.parametrize("options", [{}, {"gamma": "auto"}, {"gamma": 0.4}, {"kernel": "linear"}])
def test_it_is_svc_without_weights(data, options):
    x, y, _ = data
    ours, svc = FuzzySVC(**options).fit(x, y), SVC(**options, tol=1e-8).fit(x, y)
    assert ours.decision_function(x) == pytest.approx(svc.decision_function(x), abs=2e-4)
    assert ours.intercept_ == pytest.approx(svc.intercept_, abs=2e-4)
    assert list(ours.predict(x)) == list(svc.predict(x))
    if options.get("kernel") == "linear":
        assert ours.coef_ == pytest.approx(svc.coef_, abs=2e-4)
    else:
        assert set(ours.support_) == set(svc.support_)
        assert not hasattr(ours, "coef_")


def test_costs_are_q_times_weight_and_chi2_takes_signed_features(data):
    x, y, weight = data
    x, test = x - 3, x[:50] - 4
    ours = FuzzySVC("chi2", 0.3, q_pos=5, q_neg=2).fit(x, y, weight)
    svc = SVC(kernel=lambda a, b: chi2_kernel(a, b, gamma=0.3), class_weight={"yes": 5, "no": 2}, tol=1e-8)
    expected = svc.fit(x - x.min(axis=0), y, weight).decision_function(np.maximum(test - x.min(axis=0), 0))
    assert ours.decision_function(test) == pytest.approx(expected, abs=2e-4)


def test_chi2_on_histograms_is_scikit_learns():
    x = np.random.default_rng(0).dirichlet(np.full(8, 20), 300)
    ours = FuzzySVC("chi2", 5).fit(x, x[:, 0] > 0.125)
    svc = SVC(kernel=lambda a, b: chi2_kernel(a, b, gamma=5), tol=1e-8).fit(x, x[:, 0] > 0.125)
    assert ours.decision_function(x) == pytest.approx(svc.decision_function(x), abs=2e-4)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "chi2"])
@pytest.mark.parametrize("fill", [-9999, 1e36])
def test_wild_rows_are_named_and_change_nothing(data, kernel, fill):
    x, y, _ = data
    spoilt = x.copy()
    spoilt[0] = spoilt[1, 2] = fill
    with pytest.warns(UserWarning, match=r"\[0, 1\]"):
        scores = FuzzySVC(kernel).fit(spoilt, y).decision_function(x)
    assert np.array_equal(scores, FuzzySVC(kernel).fit(x[2:], y[2:]).decision_function(x))


def test_a_small_class_far_away_is_not_wild(data):
    x, y, _ = data
    x[y == "yes"] += 1000
    assert list(FuzzySVC().fit(x, y).predict(x)) == list(y)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "chi2"])
def test_row_order_changes_no_bit_and_an_offset_next_to_nothing(data, kernel):
    x, y, weight = data
    scores = FuzzySVC(kernel).fit(x, y, weight).decision_function(x)
    assert np.array_equal(FuzzySVC(kernel).fit(x[::-1], y[::-1], weight[::-1]).decision_function(x), scores)
    near, far = (FuzzySVC(kernel, gamma=0.2).fit(x - by, y).decision_function(x - by) for by in (9, 1e6))
    assert far == pytest.approx(near, abs=2e-4)


def test_it_warns_when_it_does_not_converge(data, monkeypatch):
    monkeypatch.setattr(smo, "MAX_ROUNDS", 1)
    with pytest.warns(ConvergenceWarning):
        FuzzySVC().fit(*data)


def test_bad_input_is_refused(data):
    x, y, weight = data
    with pytest.raises(InputError, match="OneVsRestClassifier"):
        FuzzySVC().fit(x, np.arange(len(x)) % 3)
    with pytest.raises(ValueError, match="Negative"):
        FuzzySVC().fit(x, y, -weight)
    with pytest.raises(ValueError, match="one class have a weight of zero"):
        FuzzySVC().fit(x, y, weight * (y == "no"))
    with pytest.raises(ValueError, match="q_pos"):
        FuzzySVC(q_pos=0).fit(x, y)
    with pytest.raises(InputError, match=r"40\.0 GB"):
        FuzzySVC().fit(np.arange(100_000)[:, None], np.arange(100_000) % 2)
