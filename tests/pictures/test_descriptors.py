import numpy as np
import pytest
from PIL import Image

from tagsvm.data.collection.features import extract_features
from tagsvm.data.pictures import descriptors
from tagsvm.data.pictures.batch import PictureBatch
from tagsvm.data.pictures.catalogue import BUILT_IN


def lab_of(lightness):
    """One grey picture with this L*."""
    lab = np.zeros((1, 3, 64, 64), np.float32)
    lab[0, 0] = lightness
    return lab


def test_lab_agrees_with_the_published_values():
    lab = PictureBatch([Image.new("RGB", (3, 500), name) for name in ("red", "blue", "white", "black")]).lab
    expected = [[53.24, 80.09, 67.20], [32.30, 79.19, -107.86], [100, 0, 0], [0, 0, 0]]
    np.testing.assert_allclose(lab[:, :, 9, 9], expected, atol=0.05)


def test_a_colour_between_two_bins_is_shared():
    expected = np.zeros((4, 5, 5))
    expected[0, 2, 2], expected[1, 2, 2] = 1 / 3, 2 / 3
    np.testing.assert_allclose(descriptors.colour_histogram(lab_of(25)) ** 2, [expected.ravel()], atol=1e-6)


def test_correlogram_of_two_halves():
    shares = (descriptors.correlogram(lab_of(np.repeat([10, 90], 32))).reshape(4, 36) / 0.6) ** 2
    for row, d in zip(shares, (1, 3, 5, 7), strict=True):
        # Half of the vertical pairs are dark; of a row's 64 - d pairs, 32 - d are.
        expected = np.zeros(36)
        expected[[0, 3]] = (1 / 2 + (32 - d) / (64 - d)) / 2
        np.testing.assert_allclose(row, expected)


def test_an_edge_falls_in_its_direction_and_cells():
    step = np.tile(np.where(np.arange(64) < 8, 0, 100), (64, 1))
    for picture, cells, direction in [(step, [0, 4, 8, 12], 0), (step.T, [0, 1, 2, 3], 4)]:
        bins = descriptors.edge_histogram(lab_of(picture)).reshape(17, 8)
        assert np.argwhere(bins > 0.01).tolist() == [[cell, direction] for cell in [*cells, 16]]


def test_stripes_one_pixel_wide_fill_only_the_finest_detail():
    values = descriptors.wavelet_texture(lab_of(np.tile([40, 60], 32))).reshape(4, 3, 4, 3)
    expected = np.zeros_like(values)  # size, direction, statistic, channel
    expected[0, 0, :3, 0] = np.log1p(4 * 10) * 0.075
    np.testing.assert_allclose(values, expected, atol=1e-6)


def test_colour_moments_against_a_plain_loop(scene):
    lab = PictureBatch([scene()]).lab
    moments = descriptors.colour_moments(lab).reshape(3, 3, 4, 4) * 200
    for channel, row, column in np.ndindex(3, 4, 4):
        cell = lab[0, channel, 16 * row : 16 * row + 16, 16 * column : 16 * column + 16].astype(float)
        expected = [cell.mean(), cell.std(), np.cbrt(((cell - cell.mean()) ** 3).mean())]
        np.testing.assert_allclose(moments[:, channel, row, column], expected, atol=0.02)


@pytest.mark.parametrize("name", BUILT_IN)
def test_rows_are_finite_and_independent_of_the_batch(scene, name):
    pictures = [scene(1), Image.new("RGB", (1, 1)), Image.new("RGB", (900, 2), "white"), scene(2)]
    descriptor = descriptors.Descriptor(name)
    together = descriptor.compute(PictureBatch(pictures))
    np.testing.assert_array_equal(together, [descriptor.compute(PictureBatch([one]))[0] for one in pictures])
    assert np.isfinite(together).all()
    assert BUILT_IN[name].kernel != "chi2" or together.min() >= 0


def test_a_photo_is_far_nearer_to_its_thumbnail_than_to_others(tmp_path, scene):
    for seed in range(4):
        large = scene(seed, (1600, 1200))
        large.save(tmp_path / f"large{seed}.jpg")
        large.resize((64, 64)).save(tmp_path / f"small{seed}.jpg", quality=95)
    ids = [f"{size}{seed}.jpg" for size in ("large", "small") for seed in range(4)]
    for name, feature in extract_features(tmp_path, BUILT_IN, ids).items():
        distances = ((feature.values[:4, None] - feature.values[4:]) ** 2).sum(axis=2)
        assert distances.diagonal().mean() < 0.2 * distances[~np.eye(4, dtype=bool)].mean(), name
