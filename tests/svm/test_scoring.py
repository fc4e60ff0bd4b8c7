from dataclasses import replace

import numpy as np
import pytest

from benchmarks.accuracy import exact_kernel, generated_cases
from benchmarks.peers import INTELEX, STOCK, time_peers
from tagsvm.errors import InputError
from tagsvm.method.svm.kernels import pool_kernel
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import Model, train


@pytest.fixture(scope="module", params=["linear", "rbf", "chi2"])
def batch(request, tmp_path_factory):
    """Models, their kernel, a mapped pool of more than one panel, and images for more than one task."""
    rng = np.random.default_rng(0)
    path = tmp_path_factory.mktemp("pool") / "pool.npy"
    features = rng.standard_normal((7100, 9)).astype(np.float32)
    features[::50] += 60  # rows that the quick χ² form cannot take
    np.save(path, features[:6000])
    pool, models = np.load(path, mmap_mode="r"), []
    for size in 5000, 1, 0, 700, 130:
        support, coef, weights = rng.choice(len(pool), size), rng.standard_normal(size), None
        if request.param == "linear":
            support, coef, weights = support[:0], coef[:0], rng.standard_normal(9)
        models.append(Model(support, coef, rng.standard_normal(), weights, False, True))
    kernel = pool_kernel(request.param, pool, np.arange(len(pool)))
    return models, replace(kernel, gamma=10 * kernel.gamma), pool, features[6000:]


def test_scores_are_the_plain_sum(batch):
    models, kernel, pool, x = batch
    scores, values = score(*batch), exact_kernel(kernel, x[::10], pool)
    assert scores.dtype == np.float32
    for model, row in zip(models, scores, strict=True):
        total = values[:, model.support] @ model.coef if model.weights is None else x[::10] @ model.weights
        assert row[::10] == pytest.approx(total + model.bias, abs=2e-4)


def test_no_bit_depends_on_the_batch_the_threads_or_an_images_place(batch):
    models, kernel, pool, x = batch
    scores = score(*batch)
    assert np.array_equal(score(*batch, threads=3), scores)
    assert np.array_equal(score(models[::-2], kernel, pool, x), scores[::-2])
    for model, row in zip(models, scores, strict=True):
        assert np.array_equal(score([model], kernel, pool, x[5::7])[0], row[5::7])
    assert (score(models, kernel, pool, x[[3] * 131]) == scores[:, 3:4]).all()


def test_scores_add_into_out(batch):
    scores = score(*batch)
    out = np.ones_like(scores)
    assert score(*batch, out=out) is out
    assert np.array_equal(out, scores + 1)
    with pytest.raises(ValueError, match="shape"):
        score(*batch, out=out[:, 1:])


def test_nothing_to_score(batch):
    models, kernel, pool, x = batch
    assert score([], kernel, pool, x).shape == (0, len(x))
    assert score(models, kernel, pool, x[:0]).shape == (len(models), 0)


def test_bad_features_are_refused(batch):
    models, kernel, pool, x = batch
    with pytest.raises(InputError, match="trained on 9 values"):
        score(models, kernel, pool, x[:, :8])
    with pytest.raises(InputError, match="Row 1100"):
        score(models, kernel, pool, np.vstack([x, x[:1] * np.nan]))


@pytest.mark.parametrize("kind", ["linear", "rbf", "chi2"])
def test_the_benchmarks_peer_solves_the_same_problem(kind):
    _, x, positive, costs, x_test, _ = next(generated_cases(200))
    costs[1, :20] = 0
    kernel = pool_kernel(kind, x, np.arange(len(x)))
    peers = time_peers(x, positive, costs, kernel, x_test[:300], skip=[(INTELEX,)])
    assert list(peers) == [STOCK]
    ours = score(train(x, positive, costs, kernel), kernel, x, x_test[:300])
    assert peers[STOCK]["scores"] == pytest.approx(ours, abs=0.02)
