import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tagsvm.method.recipe import bursts


def groups_of(x):
    return bursts.burst_groups(lambda some, others: cdist(x[some], x[others], "sqeuclidean"), len(x), 0)


@pytest.mark.parametrize("frames", [1, 2, 25])
def test_the_frames_of_a_scene_are_one_group_wherever_they_lie(frames):
    rng = np.random.default_rng(frames)
    scenes = rng.permutation(np.repeat(np.arange(20), frames))
    groups = groups_of(rng.normal(size=(20, 64))[scenes] + 0.2 * rng.normal(size=(len(scenes), 64)))
    np.testing.assert_array_equal(groups[:, None] == groups, scenes[:, None] == scenes)


def test_copies_are_found_across_blocks(monkeypatch):
    monkeypatch.setattr(bursts, "BLOCK", 50)
    groups = groups_of(np.tile(np.random.default_rng(0).normal(size=(400, 64)), (2, 1)))
    np.testing.assert_array_equal(groups[:400], groups[400:])
    assert len(set(groups)) == 400


@pytest.mark.parametrize(
    "x", [np.random.default_rng(0).random((1000, 2)), np.ones((1000, 2)), np.ones((1, 2))]
)
def test_a_dense_pool_is_not_one_burst(x):
    assert np.bincount(groups_of(x)).max() <= bursts.LARGEST


def test_no_more_than_a_block_of_photos_is_read_at_a_time(monkeypatch):
    monkeypatch.setattr(bursts, "BLOCK", 300)
    x = np.random.default_rng(0).normal(size=(2000, 8))
    sizes = []

    def distances(some, others):
        sizes.extend([len(some), len(others)])
        return cdist(x[some], x[others])

    bursts.burst_groups(distances, len(x), 0)
    assert max(sizes) == 300
