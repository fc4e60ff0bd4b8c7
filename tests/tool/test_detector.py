import json
import shutil
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest

import tagsvm
from tagsvm.data.collection.images import read_images
from tagsvm.data.storage import create_stored

FORMAT_1 = Path(__file__).with_name("detector-format-1.h5")  # trained on 60 generated rows of two features
PHOTOS = {
    "colour_histogram": np.array([[0.1, 0.9, 0.3], [0.8, 0.2, 0.5]]),
    "size": np.array([[2.0, 1.5], [-0.5, 0.25]]),
}


def test_a_file_of_format_1_keeps_its_scores():
    detector = tagsvm.Detector.load(FORMAT_1)
    assert detector.terms == ["sun"]
    assert detector.features == {"colour_histogram": "file:colour_histogram:3", "size": "file:size:2"}
    np.testing.assert_allclose(detector.scores(PHOTOS), [1.02590, -0.92691], atol=1e-4)


def test_the_documented_formula_gives_the_scores():
    with h5py.File(FORMAT_1) as file:
        total = 0
        for number, feature in enumerate(json.loads(file["description"][()])["features"]):
            group, x = file[str(number)], PHOTOS[feature["name"]][:, None]
            if feature["kernel"] == "chi2":
                x, v = ((side - group["shift"][:]).clip(1e-12) for side in (x, group["vectors"][:]))
                distance = ((x - v) ** 2 / (x + v)).sum(axis=2)
            else:
                distance = ((x - group["vectors"][:]) ** 2).sum(axis=2)
            total += np.exp(-feature["gamma"] * distance) @ group["coef"][:] + feature["bias"]
    np.testing.assert_allclose(tagsvm.Detector.load(FORMAT_1).scores(PHOTOS), total / 2, atol=1e-4)


def test_a_saved_detector_needs_nothing_of_its_collection(demo, copy):
    detector = tagsvm.train(copy, "sun")
    detector.save("sun.h5")
    shutil.rmtree(copy)
    loaded = tagsvm.Detector.load("sun.h5")
    assert (loaded.terms, loaded.training) == (["sun"], detector.training)
    np.testing.assert_array_equal(tagsvm.search(loaded, demo).scores, tagsvm.search(detector, demo).scores)


def test_damage_is_an_error_or_changes_no_score(tmp_path):
    whole, expected = FORMAT_1.read_bytes(), tagsvm.Detector.load(FORMAT_1).scores(PHOTOS)
    spots, refused = range(0, len(whole), 97), 0
    flipped = [whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :] for at in spots]
    for content in [b"", whole[:-1], whole[:2000], *flipped]:
        (tmp_path / "damaged.h5").write_bytes(content)
        try:
            np.testing.assert_array_equal(tagsvm.Detector.load("damaged.h5").scores(PHOTOS), expected)
        except tagsvm.InputError as error:
            assert "damaged.h5" in str(error)
            refused += 1
    assert refused > 20


def test_a_newer_format_asks_for_an_upgrade(run, demo):
    with h5py.File(shutil.copy(FORMAT_1, "new.h5"), "r+") as file:
        file.attrs["format_version"] = 99
    run("search", "new.h5", demo).refused("Upgrade tagsvm")


def test_only_a_detector_is_replaced(run, copy):
    with create_stored(copy / "other.h5", "features"):
        pass
    for path in (copy / "images.csv", copy / "other.h5"):
        before = path.read_bytes()
        run("train", copy, "--terms", "sun", "-o", path).refused("is not a tagsvm detector")
        with pytest.raises(tagsvm.InputError, match="is not a tagsvm detector"):
            tagsvm.Detector.load(FORMAT_1).save(path)
        assert path.read_bytes() == before
    run("train", copy, "--terms", "sun", "-o", copy).refused("is a folder. Name a file")
    run("train", copy, "--terms", "sun", "-o", copy / "images.csv/sun.h5").refused("not a writable folder")
    assert run("train", copy, "--terms", "tree", "-o", shutil.copy(FORMAT_1, "old.h5")).status == 0
    assert tagsvm.Detector.load("old.h5").terms == ["tree"]


def test_stored_features_cannot_be_stood_in_for(run, copy):
    (copy / "features/colour.npz").rename(copy / "features/colour_histogram.npz")
    tagsvm.train(copy, "sun", features="colour_histogram").save("sun.h5")
    zipfile.ZipFile(copy / "images.zip").extractall("bare")
    run("search", "sun.h5", "bare").refused("train again with --from-pictures")
    np.savez(copy / "features/colour_histogram.npz", id=read_images(copy).ids, values=np.ones((300, 2)))
    run("search", "sun.h5", copy).refused("here it is file:colour_histogram:2")


def test_computed_features_are_never_read_from_a_file(run, demo, copy):
    np.savez(copy / "features/colour_moments.npz", id=read_images(copy).ids, values=np.ones((300, 144)))
    run("train", copy, "--terms", "sun", "--features", "colour_moments", "--from-pictures", "-o", "sun.h5")
    assert run("search", "sun.h5", copy).rows == run("search", "sun.h5", demo).rows
    (copy / "images.zip").unlink()
    run("search", "sun.h5", copy).refused("computes its features from pictures")


def test_features_of_another_version_are_refused(run, demo, monkeypatch):
    tagsvm.train(demo, "sun", features="colour_moments").save("sun.h5")
    monkeypatch.setattr("tagsvm.data.pictures.descriptors.VERSION", 99)
    run("search", "sun.h5", demo).refused("here it is tagsvm:colour_moments:v99")


@pytest.mark.parametrize(
    ("size", "message"),
    [(None, "needs size"), (np.ones(2), "shapes"), (np.ones((3, 2)), "shapes"), (np.ones((2, 5)), "have 5")],
)
def test_arrays_that_do_not_fit(size, message):
    features = {name: values for name, values in (PHOTOS | {"size": size}).items() if values is not None}
    with pytest.raises(tagsvm.InputError, match=message):
        tagsvm.Detector.load(FORMAT_1).scores(features)
