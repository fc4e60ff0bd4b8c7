import numpy as np
import pytest

from tagsvm.method.evaluation import average_precision
from tagsvm.method.svm.kernels import pool_kernel
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import train
from tagsvm.method.svm.wild import wild_rows


@pytest.fixture
def pool():
    return np.random.default_rng(0).standard_normal((1500, 20)).astype(np.float32)


@pytest.mark.parametrize("fill", [-9999, 9999, -999, 3e38, -3e38])
@pytest.mark.parametrize("columns", [slice(None), 3], ids=["row", "cell"])
@pytest.mark.parametrize("count", [1, 10, 400])
def test_wild_rows_are_found_and_take_no_part_in_a_kernel(pool, tmp_path, fill, columns, count):
    rows = np.arange(100, len(pool))
    wild = np.sort(np.random.default_rng(1).choice(rows, count, replace=False))
    pool[wild, columns] = pool[0] = fill
    np.save(tmp_path / "pool.npy", pool)
    mapped = np.load(tmp_path / "pool.npy", mmap_mode="r")
    assert np.array_equal(wild_rows(mapped, rows), wild)
    for kind in "rbf", "chi2":
        expected = pool_kernel(kind, pool, np.setdiff1d(rows, wild), sample=50)
        np.testing.assert_equal(vars(pool_kernel(kind, mapped, rows, sample=50)), vars(expected))


def test_blank_images_do_not_make_the_others_wild(pool):
    pool[:1200] = 0
    assert not len(wild_rows(pool, np.arange(len(pool))))
    assert not len(wild_rows(pool, np.arange(1200)))


def test_real_features_have_no_wild_row(real_data):
    features = [np.load(path)["values"] for path in real_data.glob("mirflickr-10k/features/*.npz")]
    with np.load(real_data / "official/nuswide_features_612.npz") as stored:
        features += [stored[name] for name in ("CH", "CORR", "EDH", "WT", "CM55")]
    assert [len(wild_rows(x, np.arange(len(x)))) for x in features] == [0] * 9


@pytest.mark.parametrize("kind", ["linear", "rbf", "chi2"])
def test_a_model_survives_wild_rows_in_its_training_set(pool, kind):
    truth = pool[:, 0] + pool[:, 1] - pool[:, 2] > 1
    x = pool[:700].copy()
    x[:10] = -9999
    kernel = pool_kernel(kind, x, np.arange(len(x)))
    models = train(x, truth[:700], np.ones((1, 700)), kernel)
    assert models[0].converged
    assert average_precision(truth[700:], score(models, kernel, x, pool[700:])[0]) > 0.9
