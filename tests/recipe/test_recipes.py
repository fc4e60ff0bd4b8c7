import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors

from tagsvm import Detector, InputError
from tagsvm.method.flags import UNTRAINABLE
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.recipe.interface import NotApplicable, linear_models
from tagsvm.method.registry import recipe

DOG = {"dog": ["dog"]}


@recipe("Mean of the tagged photos")
def centroid(pool, concepts):
    return linear_models(
        {"shape": [pool.values("shape", pool.tagged(terms)).mean(axis=0) for terms in concepts.values()]}
    )


@pytest.mark.parametrize("method", [*RECIPES.values(), centroid], ids=lambda one: one.name)
def test_each_recipe_finds_dogs_and_can_be_stored(world, method, tmp_path):
    pool = world.pool(text=True, labels={"dog": world.dog[::2] * 1.0})
    trained = method(pool, {"other": ["word1"], **DOG})
    assert world.ap(trained, 1) > 0.75  # the prior is 0.15

    parts = [part.only(1) for part in trained.parts.values()]
    Detector(["dog"], dict.fromkeys(trained.parts, "kind"), trained.details, parts).save(tmp_path / "dog.h5")
    stored = Detector.load(tmp_path / "dog.h5").scores(world.features)
    np.testing.assert_array_equal(stored, trained.scores(world.features)[1])


@pytest.mark.parametrize("name", sorted(RECIPES.keys() - {"zero_shot"}))
def test_a_concept_that_cannot_be_trained_is_flagged_and_disturbs_no_other(world, name):
    pool = world.pool(labels={"dog": world.dog[::2] * 1.0, "all": np.ones(600)})
    together = RECIPES[name](pool, {"cat": ["cat"], **DOG, "all": ["photo"]})
    scores = together.scores(world.features)
    assert [UNTRAINABLE.isdisjoint(flags) for flags in together.flags] == [False, True, False]
    assert not np.ptp(scores[[0, 2]], axis=1).any()
    np.testing.assert_allclose(scores[1], RECIPES[name](pool, DOG).scores(world.features)[0], atol=1e-4)


@pytest.mark.parametrize(("name", "message"), [("zero_shot", "text side"), ("ceiling", "true labels")])
def test_a_recipe_says_when_it_does_not_apply(world, name, message):
    with pytest.raises(NotApplicable, match=message):
        RECIPES[name](world.pool(), DOG)


def test_the_ceiling_leaves_out_unlabelled_photos(world):
    labels = np.where(np.arange(600) < 300, world.dog[::2], np.nan)
    pool = world.pool(labels={"dog": labels})
    whole, half = (RECIPES["ceiling"](one, DOG) for one in (pool, pool.take(np.arange(300))))
    np.testing.assert_array_equal(whole.scores(world.features), half.scores(world.features))


def test_logistic_is_scikit_learns_on_scaled_features(world):
    scaled = [x / np.sqrt(2 * x[::2].var(axis=0).sum()) for x in world.features.values()]
    x = np.hstack(scaled).astype(float)
    expected = LogisticRegression(tol=1e-8).fit(x[::2], world.pool().tagged(["dog"])).decision_function(x)
    np.testing.assert_allclose(
        RECIPES["logistic"](world.pool(), DOG).scores(world.features)[0], expected, atol=0.02
    )


def test_neighbour_voting_counts_the_nearest_tags_less_those_expected(world):
    pool = world.pool()
    pool = replace(pool, features={"shape": pool.features["shape"]})
    x = world.features["shape"]
    nearest = NearestNeighbors(n_neighbors=25).fit(x[::2]).kneighbors(x, return_distance=False)
    tagged = pool.tagged(["dog"])
    scores = RECIPES["neighbour_voting"](pool, DOG, k=25).scores({"shape": x}, threads=2)
    np.testing.assert_allclose(scores[0], tagged[nearest].sum(axis=1) - 25 * tagged.mean(), atol=1e-5)


@pytest.mark.parametrize("weights", [[1, 2], [[np.nan, 1]]])
def test_weights_that_make_no_model_are_refused(weights):
    with pytest.raises(InputError, match="weights of shape"):
        linear_models({"shape": weights})


def test_the_catalogue_imports_nothing_heavy():
    code = "import sys, tagsvm.method.recipe.catalogue; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "scipy", "sklearn"} & set(modules.split())
