import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics.pairwise import rbf_kernel

from tagsvm.method.recipe import ridge
from tagsvm.method.recipe.ridge import JITTER, Ridge, usual_strength


def problem(seed, size=150):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(size, 4))
    targets = np.column_stack([np.sin(x[:, 0]) + 3, rng.normal(size=size), x[:, 1] + rng.normal(size=size)])
    return rbf_kernel(x, gamma=0.2), targets


@pytest.mark.parametrize(("seed", "landmarks", "strength"), [(0, 150, 0.5), (1, 40, 3.0), (2, 1, 0.1)])
def test_the_fit_is_the_least_squares_solution(monkeypatch, seed, landmarks, strength):
    monkeypatch.setattr(ridge, "CHUNK", 47)
    gram, targets = problem(seed)
    values = gram[:, :landmarks]
    weights = np.resize([1, 0.2, 1], 150)
    fit = Ridge(lambda rows: values[rows], np.arange(landmarks), targets, weights, 2).fit(strength)

    root = np.linalg.cholesky(strength * (values[:landmarks] + JITTER * np.eye(landmarks))).T
    design = np.block([[values, np.ones((150, 1))], [root, np.zeros((landmarks, 1))]])
    scale = np.sqrt([*weights, *[1] * landmarks])[:, None]
    expected = np.linalg.lstsq(scale * design, scale * np.vstack([targets, np.zeros((landmarks, 3))]))[0]
    np.testing.assert_allclose(np.vstack([fit.coef, fit.bias]), expected, atol=1e-6)


def test_the_evidence_is_a_gaussian_processes_against_noise():
    gram, targets = problem(3)
    fit = Ridge(lambda rows: gram[rows, :30], np.arange(30), targets, np.ones(150)).fit(2.0)

    values = gram[:, :30] - gram[:, :30].mean(axis=0)
    signal = values @ np.linalg.inv(gram[:30, :30] + JITTER * np.eye(30)) @ values.T / 2.0

    def at_best_scale(target, covariance):
        scale = target @ np.linalg.solve(covariance, target) / 150
        return multivariate_normal(cov=scale * covariance).logpdf(target)

    centred = (targets - targets.mean(axis=0)).T
    expected = [at_best_scale(t, signal + np.eye(150)) - at_best_scale(t, np.eye(150)) for t in centred]
    np.testing.assert_allclose(fit.evidence, expected, atol=1e-6)


def test_a_clean_target_is_shrunk_less_than_noise():
    gram, targets = problem(4)
    solver = Ridge(lambda rows: gram[rows, :60], np.arange(60), targets, np.ones(150))
    adapted, usual = solver.fit_adapted(), usual_strength(150)
    np.testing.assert_array_equal(adapted.coef[:, 0], solver.fit(usual / 4).coef[:, 0])
    np.testing.assert_array_equal(adapted.coef[:, 1], solver.fit(usual * 4).coef[:, 1])


@pytest.mark.parametrize("seed", range(3))
def test_held_out_scores_are_those_of_a_fit_without_the_group(monkeypatch, seed):
    monkeypatch.setattr(ridge, "CHUNK", 47)
    gram, targets = problem(seed)
    rng = np.random.default_rng(seed)
    groups = rng.integers(60, size=150)
    weights = rng.choice([1, 0.2], 150)

    def solver(weights):
        return Ridge(lambda rows: gram[rows, :40], np.arange(40), targets, weights, 2)

    fit = solver(weights).fit_adapted()
    expected = np.empty((3, 150))
    for group in set(groups):
        without = solver(weights * (groups != group))
        for target, strength in enumerate(fit.strength):
            refit = without.fit(strength)
            expected[target, groups == group] = (gram[groups == group, :40] @ refit.coef + refit.bias)[
                :, target
            ]
    np.testing.assert_allclose(solver(weights).held_out(fit, groups), expected, atol=1e-3)
