import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

from tagsvm.method.calibration import Calibration
from tagsvm.method.controls import class_mean_weights, cut_to_size
from tagsvm.method.evaluation import average_precision, best_first, percent_gains, percent_improved
from tagsvm.method.flags import Flag
from tagsvm.method.selection import SELECTIONS, gaussian, pool_order, top_bottom, uniform
from tagsvm.method.training_set import choose_training_set
from tagsvm.method.weights import WEIGHTINGS, sample_costs


def calibrated(scores, probability=None, threshold=0.5):
    scores = np.array(scores, float)
    return Calibration(
        scores, scores if probability is None else np.array(probability), scores > threshold, threshold
    )


def training_weights(pool, rows):
    return np.stack([weigh(pool, rows) for weigh in WEIGHTINGS.values()])


def test_weights_and_costs_by_hand():
    pool = calibrated([0.0, 0.1, 0.3, 0.6, 9], [0.1, 0.3, 0.6, 0.8, 1], threshold=0.2)
    weights = training_weights(pool, np.arange(4))
    assert weights == pytest.approx(np.array([[1, 1, 1, 1], [0.5, 0.25, 0.25, 1], [1, 0.5, 0.25, 0.75]]))
    assert sample_costs(weights, pool.positive[:4], 5, 2)[1] == pytest.approx([1, 0.5, 1.25, 5])


def test_class_mean_weights_keep_each_classs_cost():
    positive = np.array([True, False, True, False, False])
    weights = class_mean_weights(np.array([0.1, 0.3, 0.5, 0.6, 0.9]), positive)
    assert weights == pytest.approx([0.3, 0.6, 0.3, 0.6, 0.6])


@pytest.mark.parametrize(
    ("positives", "size", "kept"), [(20, 50, 10), (1, 10, 1), (99, 10, 9), (30, 100, 30)]
)
def test_a_cut_set_keeps_its_share_of_positives_and_both_classes(positives, size, kept):
    positive = np.arange(100) < positives
    part = cut_to_size(positive, size, np.random.default_rng(0))
    assert (len(set(part)), positive[part].sum()) == (size, kept)


def test_the_top_holds_negatives_too():
    chosen = choose_training_set(
        calibrated([0.3, 0.9, 0.0, 0.4, 0.2, 0.1]), "top_bottom", 2, pool_order(0, 6)
    )
    assert chosen.rows.tolist() == [1, 2, 3, 5]
    assert chosen.positive.tolist() == [True, False, False, False]
    assert chosen.flags == ()


def test_ties_are_broken_by_the_seed_and_not_by_row():
    pool = calibrated([1] + [0] * 999)
    first, again, other = (top_bottom(pool, 50, pool_order(seed, 1000)) for seed in (0, 0, 1))
    assert len(set(first)) == 100
    assert first.tolist() == again.tolist() != other.tolist()
    assert 400 < first.mean() < 600


def test_a_small_pool_is_halved_and_flagged():
    chosen = choose_training_set(calibrated(np.linspace(0, 1, 7)), "top_bottom", 2000, pool_order(0, 7))
    assert (chosen.rows.tolist(), chosen.flags) == ([0, 1, 2, 4, 5, 6], (Flag.SMALL_POOL,))


def test_one_class_is_flagged():
    chosen = choose_training_set(calibrated(np.linspace(0, 0.4, 10)), "top_bottom", 2, pool_order(0, 10))
    assert chosen.flags == (Flag.ONE_CLASS,)


@pytest.mark.parametrize(("refill", "counts"), [(False, [10, 10, 0, 2]), (True, [19, 19, 0, 2])])
def test_short_bins_are_refilled_only_on_request(refill, counts):
    pool = calibrated([0] * 100 + [0.3] * 100 + [1] * 2)
    rows = uniform(pool, 20, pool_order(0, 202), bins=4, refill=refill)
    assert np.histogram(pool.scores[rows], 4)[0].tolist() == counts


@pytest.mark.parametrize("over", ["score", "probability"])
def test_gaussian_quotas_follow_the_density_of_p(over):
    scores = np.linspace(0, 1, 10_001)
    pool, centres = calibrated(scores, scores**2), np.arange(0.1, 1, 0.2)
    density = stats.norm(0.5, 0.2).pdf(centres**2 if over == "score" else centres)
    rows = gaussian(pool, 250, pool_order(0, len(scores)), bins=5, over=over)
    values = (pool.scores if over == "score" else pool.probability)[rows]
    assert np.histogram(values, 5, (0, 1))[0].tolist() == np.round(500 * density / density.sum()).tolist()


@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("seed", range(10))
def test_any_pool_gives_distinct_rows_and_weights_up_to_one(selection, seed):
    rng = np.random.default_rng(seed)
    scores, n = np.round(rng.beta(0.4, 1, rng.integers(5, 300)), 1), int(rng.integers(1, 200))
    options = {} if selection == "top_bottom" else {"refill": True}
    pool = calibrated(scores, threshold=0.45)
    chosen = choose_training_set(pool, selection, n, pool_order(seed, len(scores)), **options)
    assert len(set(chosen.rows)) == len(chosen.rows) == 2 * min(n, len(scores) // 2)
    weights = training_weights(pool, chosen.rows)
    assert weights.min() >= 0
    assert weights.max(axis=1).tolist() == [1, 1, 1]


@pytest.mark.parametrize("selection", ["uniform", "gaussian"])
def test_quotas_that_round_to_nothing_are_flagged(selection):
    chosen = choose_training_set(calibrated(np.linspace(0, 1, 50)), selection, 1, pool_order(0, 50))
    assert (len(chosen.rows), chosen.flags) == (0, (Flag.ONE_CLASS,))


@pytest.mark.parametrize("seed", range(10))
def test_ap_equals_scikit_learns_with_ties(seed):
    rng = np.random.default_rng(seed)
    truth, scores = rng.random(200) < 0.2, np.round(rng.random(200), 1 + seed % 3)
    assert average_precision(truth, scores) == pytest.approx(average_precision_score(truth, scores))
    assert best_first(scores, 8).tolist() == np.argsort(-scores, kind="stable")[:8].tolist()


def test_ap_by_hand():
    truth = np.array([True, False, True, False])
    assert average_precision(truth, np.array([4.0, 3, 2, 1])) == pytest.approx((1 + 2 / 3) / 2)
    assert average_precision(truth, np.zeros(4)) == 0.5
    assert np.isnan(average_precision(np.zeros(4, bool), np.zeros(4)))


def test_columns_c_and_d_by_hand():
    ap, baseline = np.array([0.2, 0.3, 0.4, 0.1]), np.array([0.1, 0.3, 0.2, 0.2])
    assert percent_gains(ap, baseline) == pytest.approx([100, 0, 100, -50])
    assert percent_improved(ap, baseline) == 50
