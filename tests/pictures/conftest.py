import numpy as np
import pytest
from PIL import Image


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("TAGSVM_CACHE", str(folder))
    return folder


@pytest.fixture
def scene():
    """Draws a picture of smooth coloured patches, the same for a seed at every size."""

    def draw(seed=0, size=(96, 64)):
        patches = np.random.default_rng(seed).integers(0, 256, (5, 6, 3), np.uint8)
        return Image.fromarray(patches).resize(size, Image.Resampling.BICUBIC)

    return draw


@pytest.fixture
def photos(tmp_path, scene):
    """A plain folder of five pictures, and their ids."""
    ids = [f"{seed}.bmp" for seed in range(5)]
    for seed, name in enumerate(ids):
        scene(seed).save(tmp_path / name)
    return tmp_path, ids
