from dataclasses import dataclass

import numpy as np
import pytest

from tagsvm.method.evaluation import average_precision
from tagsvm.method.recipe.interface import Pool, PoolFeature
from tagsvm.method.seeds import generator
from tagsvm.method.wordsets import WordSets

WIDTH = 32


def direction(word):
    vector = generator(0, word).normal(size=WIDTH)
    return vector / np.linalg.norm(vector)


def embed_text(words):
    """It knows roughly what a dog looks like, and nothing of other words."""
    return np.array([direction(word) + 0.3 * direction(f"{word} as text") for word in words])


@dataclass
class World:
    """Dogs show in the first feature alone, and only half are tagged. Even rows are the pool."""

    tags: list
    features: dict
    dog: np.ndarray

    def pool(self, tags=None, text=False, **more):
        features = {
            "shape": PoolFeature(self.features["shape"], "rbf", embed_text if text else None),
            "colour": PoolFeature(self.features["colour"], "chi2"),
        }
        return Pool(WordSets.from_lists(tags or self.tags), features, np.arange(0, 1200, 2), **more)

    def ap(self, trained, concept=0):
        return average_precision(self.dog[1::2], trained.scores(self.features)[concept, 1::2])


@pytest.fixture(scope="session")
def world():
    rng = np.random.default_rng(0)
    dog = rng.random(1200) < 0.15
    tagged = rng.random(1200) < np.where(dog, 0.5, 0.02)
    tags = [["photo", f"word{rng.integers(20)}", *["Dogs"] * int(one)] for one in tagged[::2]]
    shape = rng.normal(size=(1200, WIDTH)) + 4 * np.outer(dog, direction("dog"))
    return World(tags, {"shape": shape.astype("f4"), "colour": rng.random((1200, 6), "f4")}, dog)
