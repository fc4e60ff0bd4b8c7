import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy.optimize import linprog

from benchmarks.accuracy import exact_kernel, gaps, generated_cases, libsvm, objective, real_cases
from tagsvm.errors import InputError
from tagsvm.method.svm import interior, linear, smo, smoothing
from tagsvm.method.svm.kernels import Kernel, pool_kernel
from tagsvm.method.svm.memory import MAX_KERNEL_SAMPLES, training_bytes
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import train

KINDS = ["linear", "rbf", "chi2"]


def noisy(n=150, d=8, noise=0.3, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((n, d)) / 3
    positive = x[:, 0] + noise * rng.standard_normal(n) > 0.3
    return x, positive, np.where(positive, 5, 1) * rng.random(n)


def hard_case(name):
    x, positive, cost = noisy(30, 90) if name == "more features than samples" else noisy()
    if name == "zero weights":
        cost[::3] = 0
    elif name == "tiny weights":
        cost *= np.logspace(-15, 0, len(x))
    elif name == "only tiny weights":
        cost *= 1e-6
    elif name == "repeated rows":
        x[50:] = np.tile(x[:50], (2, 1))
    elif name == "constant columns":
        x[:, 3:6] = 0, 0.1, -7
    elif name == "repeated columns":
        x[:, 4:] = x[:, :4]
    elif name == "separable":
        positive, cost = x[:, 0] > 0, np.full(len(x), 1e3)
        x[positive, 0] += 0.3
    elif name == "one positive":
        positive = x[:, 0] == x[:, 0].max()
    elif name == "badly scaled":
        x *= np.logspace(-4, 2, 8)[[5, 0, 1, 2, 3, 4, 6, 7]]
    elif name == "far from the origin":
        x -= 1e4
    elif name == "outliers":
        x[::20, 2] = 17
    return x, positive, cost


def fit(kind, x, positive, cost):
    kernel = pool_kernel(kind, x, np.arange(len(x)))
    return train(x, positive, cost[None], kernel)[0], kernel


@pytest.fixture(params=["linear", "linear, smoothing", "linear, interior point", "rbf", "chi2"])
def kind(request, monkeypatch):
    """Each solver."""
    if "," in request.param:
        monkeypatch.setattr(linear, "SMALL_SET", 0)
    if "interior" in request.param:
        monkeypatch.setattr(smoothing, "MAX_STEPS", 0)
    return request.param.split(",")[0]


def test_hand_worked_linear_model():
    # Costs of 1/4 hold both α at their bound, so w = 2/4; costs of 9 give the hard margin.
    x, positive = np.array([[1.0], [3.0]]), np.array([False, True])
    soft, hard = train(x, positive, np.array([[0.25, 0.25], [9, 9]]), Kernel("linear"))
    assert (soft.weights[0], hard.weights[0], hard.bias) == pytest.approx((0.5, 1, -2))
    assert len(hard.support) == len(hard.coef) == 0


def test_hand_worked_rbf_model():
    # K = 1/2 between the two, so α = 1/(1 - K).
    (model,) = train(np.array([[0.0], [1]]), np.array([False, True]), [[3, 3]], Kernel("rbf", np.log(2)))
    assert (*model.coef, model.bias) == pytest.approx((-2, 2, 0), abs=1e-4)


@pytest.mark.parametrize(
    "name",
    [
        "plain",
        "zero weights",
        "tiny weights",
        "only tiny weights",
        "repeated rows",
        "constant columns",
        "repeated columns",
        "more features than samples",
        "separable",
        "one positive",
        "badly scaled",
        "far from the origin",
        "outliers",
    ],
)
def test_hard_cases_reach_libsvms_objective(kind, name):
    x, positive, cost = hard_case(name)
    model, kernel = fit(kind, x, positive, cost)
    centred = x - x.mean(axis=0)  # LIBSVM's float32 cache needs it
    gram = centred @ centred.T if kind == "linear" else exact_kernel(kernel, x, x)
    reference = libsvm(gram, positive, cost)
    ours, theirs = (objective(each, x, gram, positive, cost) for each in (model, reference))
    assert model.converged
    assert ours <= theirs * (1 + 1e-4)
    assert (abs(model.coef) <= cost[model.support]).all()
    assert model.coef.sum() == pytest.approx(0, abs=1e-9 * cost.sum())


def assert_close_to_libsvm(case, kind):
    for objective_gap, ap_gap, model, _ in gaps(case, kind, max_iter=10**7):
        assert model.converged
        assert abs(objective_gap) < 1e-4
        assert ap_gap < 1e-3


@pytest.mark.parametrize("kind", KINDS)
def test_sets_large_enough_to_shrink_match_libsvm(kind):
    assert_close_to_libsvm(next(generated_cases(1200)), kind)


@pytest.mark.parametrize("kind", KINDS)
def test_real_features_match_libsvm(kind, real_data):
    for case in real_cases(real_data / "mirflickr-10k", 600, ("clouds",)):
        assert_close_to_libsvm(case, kind)


@pytest.mark.parametrize("seed", range(6))
def test_smoothing_alone_finds_the_interior_points_model(seed, monkeypatch):
    x, positive, cost = noisy(1500, 7 + 13 * seed, noise=0.2 + seed / 5, seed=seed)
    with monkeypatch.context() as patch:
        patch.setattr(smoothing, "MAX_STEPS", 0)
        expected, _ = fit("linear", x, positive, cost)
    monkeypatch.setattr(interior, "MAX_STEPS", 0)
    model, _ = fit("linear", x, positive, cost)
    assert model.converged
    assert [*model.weights, model.bias] == pytest.approx([*expected.weights, expected.bias], abs=1e-4)


def test_a_range_of_optimal_biases_gives_its_middle(monkeypatch):
    # Every α is at its bound, so w = 0.1, and any bias from -0.7 to 0.5 is optimal.
    monkeypatch.setattr(linear, "SMALL_SET", 0)
    x = np.array([[-3.0], [-1], [1], [5]])
    model, _ = fit("linear", x, x[:, 0] > 0, np.full(4, 0.01))
    assert (model.weights[0], model.bias) == pytest.approx((0.1, -0.1))


def zero_is_optimal(x, positive, cost):
    """Whether α on the costlier class can balance the whole cost of the other: a linear programme."""
    heavy = positive == (cost[positive].sum() > cost[~positive].sum())
    z = np.column_stack([x, np.ones(len(x))])
    bounds = [(0, limit) for limit in cost[heavy]]
    return linprog(0 * cost[heavy], A_eq=z[heavy].T, b_eq=cost[~heavy] @ z[~heavy], bounds=bounds).success


@pytest.mark.parametrize("scale", [1, 1e-7, 1e5, np.logspace(-3, 3, 8)], ids=["1", "tiny", "huge", "mixed"])
def test_w_is_zero_exactly_when_a_linear_programme_says_so(scale):
    answers = set()
    for seed in range(12):
        x, positive, cost = noisy(600, noise=0.3 + seed / 8, seed=seed)
        order = np.random.default_rng(seed).permutation(len(x))
        model, kernel = fit("linear", x[order] * scale, positive[order], cost[order])
        answers.add(model.constant)
        assert model.converged
        assert model.constant == zero_is_optimal(x, positive, cost)
        if model.constant:
            assert (score([model], kernel, x, x) == 1).all()
    assert answers == {True, False}


def test_a_nearly_weightless_class_is_not_taken_for_w_zero():
    x, _, cost = noisy()
    positive = x[:, 0] == x[:, 0].max()
    model, _ = fit("linear", x, positive, np.where(positive, 1e-12, cost))
    assert (model.constant, model.converged) == (False, True)
    assert np.argmax(x @ model.weights) == np.argmax(positive)


def test_a_nearly_weightless_positive_with_a_negative_twin_gives_w_zero():
    x, _, cost = noisy(2500, 80)
    x[1], cost = x[0], cost * np.logspace(0, -14, len(x))
    cost[0] = 1e-13
    model, _ = fit("linear", x, np.arange(len(x)) == 0, cost)
    assert (model.constant, model.converged, model.bias) == (True, True, -1)


@pytest.mark.parametrize("case", ["one class", "weightless class", "equal rows", "every row in both classes"])
def test_constant_models(kind, case):
    x, positive, cost = noisy(20, 30)
    if case == "one class":
        positive[:] = True
    elif case == "weightless class":
        cost[~positive] = 0
    elif case == "equal rows":
        x[:], cost = x[0], np.where(positive, 100.0, 1)
    else:
        x, positive, cost = np.tile(x, (2, 1)), np.arange(40) < 20, np.repeat([5.0, 1], 20)
    model, kernel = fit(kind, x, positive, cost)
    assert (model.constant, model.converged) == (True, True)
    assert (score([model], kernel, x, noisy(9, 30, seed=1)[0]) == 1).all()


@pytest.mark.parametrize("kind", KINDS)
def test_a_solver_that_runs_out_of_steps_says_so(kind, monkeypatch):
    monkeypatch.setattr(smoothing, "MAX_STEPS", 3)
    monkeypatch.setattr(interior, "MAX_STEPS", 3)
    monkeypatch.setattr(smo, "MAX_ROUNDS", 1)
    assert not fit(kind, *noisy(600))[0].converged


@pytest.mark.parametrize("kind", KINDS)
def test_threads_change_no_bit_and_memory_stays_within_the_estimate(kind):
    _, x, positive, costs, _, _ = next(generated_cases(1100))
    kernel = pool_kernel(kind, x, np.arange(len(x)))
    alone = train(x, positive, costs, kernel)
    tracemalloc.start()
    together = train(x, positive, costs, kernel, threads=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    for one, other in zip(alone, together, strict=True):
        np.testing.assert_equal(vars(one), vars(other))
    assert peak < training_bytes(kind, *x.shape, threads=3)


@pytest.mark.parametrize("kind", KINDS)
def test_other_rows_of_costs_change_no_bit(kind):
    x, positive, cost = noisy(900, 70)
    costs = np.array([cost, 30 * cost, cost * positive, cost * (cost > 0.2), np.ones(len(x))])
    kernel = pool_kernel(kind, x, np.arange(len(x)))
    for cost, model in zip(costs, train(x, positive, costs, kernel), strict=True):
        np.testing.assert_equal(vars(model), vars(train(x, positive, cost[None], kernel)[0]))


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_training_set_gives_a_constant(kind):
    (model,) = train(np.empty((0, 3)), np.empty(0, bool), np.empty((1, 0)), Kernel(kind))
    assert (model.constant, model.bias) == (True, 0)


def test_the_largest_set_fits_a_job_and_a_larger_is_refused():
    n = MAX_KERNEL_SAMPLES + 1
    assert training_bytes("rbf", n, 225, threads=8) < 3.5e9
    with pytest.raises(InputError, match="use the linear kernel"):
        train(np.ones((n, 1)), np.arange(n) > 5, np.ones((1, n)), Kernel("rbf", 1))


def test_sizing_a_job_imports_nothing_heavy():
    code = "import sys, tagsvm.method.svm.memory; sys.exit(len({'numba', 'scipy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_bad_input_is_refused():
    x, positive, cost = noisy()
    with pytest.raises(InputError, match="do not fit together"):
        train(x, positive, cost, Kernel("linear"))
    with pytest.raises(InputError, match="negative"):
        train(x, positive, -cost[None], Kernel("linear"))
    x[7, 1] = np.nan
    with pytest.raises(InputError, match="Row 7"):
        train(x, positive, cost[None], Kernel("linear"))
