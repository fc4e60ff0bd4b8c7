import numpy as np
import pytest

from benchmarks.recipes import COLUMNS, measure
from tagsvm.method.evaluation import average_precision
from tagsvm.method.flags import Flag
from tagsvm.method.recipe import pixels, ridge
from tagsvm.method.recipe.fusion import fuse
from tagsvm.method.recipe.refined import train_refined
from tagsvm.method.wordsets import WordSets

POOL = np.arange(0, 1200, 2)


@pytest.fixture(scope="module")
def world():
    """Dogs show in the first feature alone, and only half are tagged. Even rows are the pool."""
    rng = np.random.default_rng(0)
    dog = rng.random(1200) < 0.15
    tagged = rng.random(1200) < np.where(dog, 0.5, 0.02)
    tags = [["photo", f"word{rng.integers(20)}", *["dog"] * int(tagged[row])] for row in POOL]
    features = [rng.normal(size=(1200, 8)) + 1.5 * dog[:, None], rng.random((1200, 6))]
    return WordSets.from_lists(tags), [values.astype(np.float32) for values in features], dog


def test_it_learns_from_noisy_tags_and_discounts_a_useless_feature(world):
    tags, features, dog = world
    refined = train_refined(tags, [["dog"]], features, POOL, ["rbf", "chi2"])
    assert average_precision(dog[1::2], fuse(refined.parts, features)[0, 1::2]) > 0.95
    assert refined.weights[1] < 0.05


def test_threads_batches_and_rows_outside_the_pool_change_nothing(world, tmp_path, monkeypatch):
    tags, features, _ = world
    monkeypatch.setattr(ridge, "CHUNK", 130)
    alone = train_refined(tags, [["dog"]], [x[POOL] for x in features], np.arange(600), ["rbf", "chi2"])
    mapped = [np.memmap(tmp_path / str(x.shape[1]), np.float32, "w+", shape=x.shape) for x in features]
    for copy, values in zip(mapped, features, strict=True):
        copy[:], copy[POOL] = -99, values[POOL]
    monkeypatch.setattr(pixels, "SCORED_ROWS", 250)
    among = train_refined(tags, [["dog"]], mapped, POOL, ["rbf", "chi2"], threads=3)
    np.testing.assert_array_equal(fuse(among.parts, features), fuse(alone.parts, features))


def test_a_concept_that_cannot_be_trained_is_flagged_and_disturbs_no_other(world):
    tags, features, _ = world
    together = train_refined(
        tags, [["cat"], ["dog"], ["photo"], ["hound", "dog"]], features, POOL, ["rbf"] * 2
    )
    alone = train_refined(tags, [["dog"]], features, POOL, ["rbf"] * 2)
    scores = fuse(together.parts, features)
    assert together.flags == [(Flag.FEW_MATCHES,), (), (Flag.NO_CONTRAST,), (Flag.ANY_TERM,)]
    assert not scores[[0, 2]].any()
    np.testing.assert_allclose(scores[[1, 3]], fuse(alone.parts, features)[[0, 0]], atol=1e-4)


def test_copies_of_photos_and_a_constant_feature_do_no_harm(world):
    tags, features, dog = world
    copies = [features[0], np.ones((1200, 3), np.float32)]
    twice = np.tile(np.arange(300), 2)
    refined = train_refined(tags.take(twice), [["dog"]], copies, POOL[twice], ["rbf", "chi2"])
    assert average_precision(dog[1::2], fuse(refined.parts, copies)[0, 1::2]) > 0.8


@pytest.mark.parametrize(("column", "least"), [("dinov2", 0.58), ("colour and edge", 0.22)])
def test_the_map_on_real_photos_does_not_fall(real_data, column, least):
    def recipe(split):
        refined = train_refined(split.tags, split.concepts, split.pool, split.rows, split.kinds)
        yield "refined", fuse(refined.parts, split.ranked)

    collection, features, n = COLUMNS[column]
    assert measure(real_data / collection, features, n, [recipe], cross_validate=False)["refined"] >= least
