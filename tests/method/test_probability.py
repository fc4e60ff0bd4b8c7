import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon

from tagsvm.method.distributions import bin_masses, fit, jensen_shannon
from tagsvm.method.flags import Flag
from tagsvm.method.probability import ScoreModel, calibrate, crossing, posterior, threshold_keeping


def pool(seed, matching=100, mean=0.2, sd=0.04):
    rng = np.random.default_rng(seed)
    scores = np.concatenate([rng.normal(mean, sd, matching), rng.gamma(1.5, 0.02, 2000) - 0.005])
    return scores, np.arange(len(scores)) < matching, rng


@pytest.mark.parametrize(("family", "law"), [("gamma", stats.gamma), ("weibull", stats.weibull_min)])
@pytest.mark.parametrize("scale", [1e-6, 1, 50])
def test_fits_maximise_the_likelihood_of_the_positive_scores(family, law, scale):
    scores = law.rvs(1.7, scale=scale, size=500, random_state=0)
    fitted = fit(family, np.concatenate([scores, [0, -scale]]))
    shape = fitted.shape
    found = fitted.mean() / law(shape).mean()
    best = fitted.logpdf(scores).sum()
    for a, b in [(1.01, 1), (0.99, 1), (1, 1.01), (1, 0.99)]:
        assert law.logpdf(scores, shape * a, scale=found * b).sum() < best


@pytest.mark.parametrize("shape", [0.4, 1.7, 300])
def test_the_families_have_scipys_values(shape):
    scores = stats.gamma.rvs(shape, scale=0.1 / shape, size=500, random_state=0)
    weibull, grid = fit("weibull", scores), np.append(np.linspace(-0.05, 0.2, 40), 0)
    laws = {
        "gaussian": stats.norm(*stats.norm.fit(scores)),
        "gamma": stats.gamma(*stats.gamma.fit(scores, floc=0)),
        "weibull": stats.weibull_min(weibull.shape, scale=weibull.scale),
    }
    for family, law in laws.items():
        fitted = fit(family, scores)
        assert fitted.mean() == pytest.approx(law.mean(), rel=1e-10)
        for name in "cdf", "pdf":
            with np.errstate(divide="ignore"):
                expected = getattr(law, name)(grid)
            assert getattr(fitted, name)(grid) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("scores", [[], [0.1, 0.1, 0.2, 0, -1], [0.3, 0.3 + 1e-16, 0.3 + 2e-16, 0.3 - 1e-16]])
def test_too_few_distinct_scores_have_no_fit(scores):
    assert fit("gamma", np.array(scores)) is None
    assert fit("weibull", np.array(scores)) is None


def test_equation_seven_where_it_is_monotone():
    gaussian, gamma, scores = stats.norm(0.2, 0.05), stats.gamma(0.9, scale=0.03), np.linspace(0.01, 0.2, 20)
    expected = 1 / (1 + 30 * gamma.pdf(scores) / gaussian.pdf(scores))
    assert posterior(ScoreModel(gaussian, gamma, 0.001).log_ratio(scores), 30) == pytest.approx(expected)


def test_the_posterior_is_held_at_both_ends():
    gaussian, gamma, scores = stats.norm(0.2, 0.08), stats.gamma(6, scale=0.01), np.linspace(-0.1, 2, 400)
    held = ScoreModel(gaussian, gamma, 0.002).log_ratio(scores)
    printed = gaussian.logpdf(scores[scores > 0]) - gamma.logpdf(scores[scores > 0])
    assert printed[0] > 0 > printed[-1]
    assert held[0] == pytest.approx(printed[scores[scores > 0] < 0.2].min())
    assert held[-1] == pytest.approx(printed[scores[scores > 0] > 0.2].max())


@pytest.mark.parametrize("seed", range(8))
def test_probability_rises_with_the_score_and_agrees_with_the_labels(seed):
    scores, matches, rng = pool(seed)
    scores[0] = 3  # far out in the Gamma's tail
    result = calibrate(scores, matches, rng)
    assert (np.diff(result.probability[np.argsort(scores)]) >= 0).all()
    assert result.flags == ()
    assert (result.positive == (result.probability > 0.5)).all()
    assert result.threshold == pytest.approx(
        (scores[result.positive].min() + scores[~result.positive].max()) / 2
    )


def test_the_threshold_lies_between_the_scores_that_straddle_a_half():
    scores = np.array([1.0, 2, 3, 7])
    assert crossing(scores, np.array([0.1, 0.45, 0.49, 0.9])) == 5
    assert crossing(scores, np.array([0.1, 0.5, 0.6, 0.9])) == 2
    assert crossing(scores, np.array([0.1, 0.2, 0.3, 0.4])) is None
    assert crossing(scores, np.array([0.6, 0.7, 0.8, 0.9])) is None


def test_a_posterior_below_a_half_keeps_as_many_images_as_match():
    scores, matches, rng = pool(0, matching=30, mean=0.03, sd=0.01)
    result = calibrate(scores, matches, rng)
    assert result.flags == (Flag.THRESHOLD_BY_COUNT,)
    assert result.positive.sum() == 30
    assert 0 < result.threshold_probability <= result.probability.max() < 0.5


def test_a_threshold_by_count_always_leaves_two_classes():
    assert threshold_keeping(np.array([0.0, 0, 0, 0, 4]), 3) == 2
    assert threshold_keeping(np.array([0.0, 2, 2, 2, 4]), 2) == 1


def test_rare_words_fall_back_step_by_step():
    scores, matches, rng = pool(0, matching=10)
    scores[15:] = 0
    scores[10:15] = [0.01, 0.02, 0.03, 0.04, 0.05]
    assert calibrate(scores, matches, rng).flags == (Flag.ALL_NON_MATCHING,)
    scores[10:] = 0
    result = calibrate(scores, matches, rng)
    assert result.flags == (Flag.NO_FIT,)
    assert (result.probability == matches).all()
    assert (result.positive == matches).all()


def test_divergence_is_in_bits_and_the_end_bins_take_the_tails():
    assert bin_masses(stats.norm(0, 1), np.array([-0.1, 0, 0.1])).tolist() == [0.5, 0.5]
    assert jensen_shannon(np.array([1.0, 0]), np.array([0.0, 7])) == pytest.approx(1)
    first, second = np.random.default_rng(0).random((2, 50))
    assert jensen_shannon(first, second) == pytest.approx(jensenshannon(first, second, base=2) ** 2)
