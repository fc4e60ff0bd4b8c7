from dataclasses import replace

import numpy as np
import pytest

from benchmarks.recipes import COLUMNS, Sample, nonsense, without_text
from tagsvm.method.evaluation import average_precision
from tagsvm.method.flags import Flag
from tagsvm.method.recipe import ridge
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.recipe.interface import Pool, PoolFeature
from tagsvm.method.recipe.refined import learn
from tagsvm.method.wordsets import WordSets

DOG = {"dog": ["dog"]}
refined = RECIPES["refined"]


def shoots(frames, seed=0):
    """Sixty scenes, each shot in a burst. The first twenty show a dog."""
    rng = np.random.default_rng(seed)
    scene = np.repeat(np.arange(60), frames)
    x = rng.normal(size=(60, 32))[scene] + 0.1 * rng.normal(size=(len(scene), 32))
    x[scene < 20, :8] += 1.5
    return scene, x.astype(np.float32)


def pool_of(tags, x):
    return Pool(WordSets.from_lists(tags), {"x": PoolFeature(x)}, np.arange(len(x)))


def test_it_learns_from_noisy_tags_and_discounts_a_useless_feature(world):
    trained = refined(world.pool(), DOG)
    assert world.ap(trained) > 0.93
    assert trained.details["feature_weights"]["colour"] < 0.05
    (quality,) = trained.quality
    assert quality.auc > 0.8
    assert not quality.near_chance
    assert np.mean((trained.scores(world.features)[0] > quality.threshold) == world.dog) > 0.93


def test_threads_and_rows_outside_the_pool_change_nothing(world, tmp_path, monkeypatch):
    monkeypatch.setattr(ridge, "CHUNK", 130)
    pool = world.pool(text=True)
    mapped = {}
    for name, one in pool.features.items():
        values = np.memmap(tmp_path / name, np.float32, "w+", shape=one.values.shape)
        values[:] = -99
        values[pool.rows] = one.values[pool.rows]
        mapped[name] = replace(one, values=values)
    alone, among = (refined(one, DOG) for one in (pool, replace(pool, features=mapped, threads=3)))
    np.testing.assert_array_equal(among.scores(world.features), alone.scores(world.features))


@pytest.mark.parametrize("tags", [[], ["holiday"]])
def test_with_no_tag_it_is_zero_shot(world, tags):
    pool = world.pool([tags] * 600, text=True)
    ours, zero_shot = (recipe(pool, DOG) for recipe in (refined, RECIPES["zero_shot"]))
    assert ours.flags == [(Flag.TEXT_ONLY,)]
    scores = np.vstack([one.scores(world.features) for one in (ours, zero_shot)])
    assert np.corrcoef(scores)[0, 1] == pytest.approx(1, abs=1e-9)


def test_a_few_tags_are_enough_beside_the_text(world):
    tagged = np.flatnonzero(world.dog[::2])[:3]
    trained = refined(
        world.pool([["dog" if row in tagged else "other"] for row in range(600)], text=True), DOG
    )
    assert trained.flags == [(Flag.FEW_TAGS,)]
    assert world.ap(trained) > 0.9


def test_a_private_name_loses_nothing(world):
    tags = [[tag.replace("Dogs", "Rex") for tag in own] for own in world.tags]
    with_text, without = (refined(world.pool(tags, text), {"rex": ["rex"]}) for text in (True, False))
    assert with_text.quality[0].text_weight == 0
    np.testing.assert_array_equal(with_text.scores(world.features), without.scores(world.features))


def test_held_out_scores_lie_on_the_detectors_scale(world):
    learnt = learn(world.pool(text=True), DOG)
    own = learnt.trained.scores(world.features)[0, ::2]
    assert np.polyfit(own, learnt.held_out[0], 1) == pytest.approx([1, 0], abs=0.1)
    assert own[learnt.matches[0]].mean() > learnt.held_out[0, learnt.matches[0]].mean()


@pytest.mark.parametrize("other", [["cat"], []])
def test_dogs_in_shoots_without_keywords_are_found(other):
    scene, x = shoots(frames=8)
    untagged = scene % 2 == 1
    tags = [
        [] if skipped else ["dog"] if one < 20 else other
        for one, skipped in zip(scene, untagged, strict=True)
    ]
    scores = refined(pool_of(tags, x), DOG).scores({"x": x})[0]
    assert average_precision(scene[untagged] < 20, scores[untagged]) > (0.9 if other else 0.8)


@pytest.mark.parametrize(("frames", "seed"), [(1, 0), (1, 1), (5, 2), (5, 3), (10, 4)])
def test_a_random_keyword_is_near_chance_in_bursts_too(frames, seed):
    scene, x = shoots(frames, seed)
    chosen = np.random.default_rng(seed).permutation(60)[:12]
    (quality,) = refined(pool_of([["dog" if one in chosen else "other"] for one in scene], x), DOG).quality
    assert (quality.groups, quality.near_chance) == (12, True)


def test_rejecting_photos_without_keywords_lowers_their_like():
    scene, x = shoots(frames=4)
    pool = pool_of([["dog"] if one < 10 else [] if one < 20 else ["cat"] for one in scene], x)
    rejected = WordSets.from_lists(["Dogs"] * int(one == 15) for one in scene)
    before, after = (
        refined(one, DOG).scores({"x": x})[0] for one in (pool, replace(pool, rejected=rejected))
    )
    assert after[scene == 15].mean() < before[scene == 15].mean() - 0.5


def test_accepted_photos_teach_a_new_keyword_beside_others():
    scene, x = shoots(frames=1)
    pool = pool_of([["dog"] if one < 20 else ["cat"] if one < 40 else ["sea"] for one in scene], x)
    concepts = DOG | {"cat": ["cat"]}
    tagged, accepted = (learn(one, concepts) for one in (pool, replace(pool, keyworded=scene >= 20)))
    assert accepted.known.sum(axis=1).tolist() == [60, 40]
    assert accepted.trained.quality[0].auc == pytest.approx(tagged.trained.quality[0].auc, abs=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_tiny_pools_with_copies_and_odd_tags_give_finite_scores(world, seed):
    rng = np.random.default_rng(seed)
    size = rng.choice([1, 2, 5, 30])
    shares = rng.choice([0, 0.4, 1], 2)
    tags = WordSets.from_lists(np.array(["dog", "cat"])[rng.random(2) < shares] for _ in range(size))
    pool = replace(world.pool(text=seed % 2), tags=tags, rows=rng.integers(rng.choice([1, 3, 99]), size=size))
    learnt = learn(pool, DOG)
    assert np.isfinite(learnt.held_out).all()
    assert np.isfinite(learnt.trained.scores(world.features)).all()
    assert np.isfinite(learnt.trained.quality[0].threshold)


@pytest.mark.parametrize(("column", "least"), [("10k, dinov2", 0.585), ("10k, colour and edge", 0.23)])
def test_the_map_on_real_photos_does_not_fall(real_data, column, least):
    collection, features = COLUMNS[column]
    assert Sample(real_data / collection, features).precisions(refined).mean() >= least


@pytest.mark.model
def test_tags_and_text_beat_either_on_real_photos(real_data):
    sample = Sample(real_data / "mirflickr-3k", "siglip2")
    assert sample.precisions(refined).mean() >= 0.78
    assert sample.precisions(nonsense).mean() >= sample.precisions(without_text).mean() - 0.01
