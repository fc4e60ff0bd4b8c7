import zipfile

import numpy as np
import pytest
from PIL import Image

from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.collection.images import read_images
from tagsvm.data.generate import demo
from tagsvm.data.generate.demo import write_demo
from tagsvm.errors import InputError
from tagsvm.method.evaluation import average_precision


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_tags_and_features_are_neither_perfect_nor_useless(tmp_path):
    write_demo(tmp_path, images=600, concepts=3, pictures=False)
    images = read_images(tmp_path)
    assert images.origin == "generated" and images.is_test.sum() == 200
    assert list(read_concepts(tmp_path / "concepts.yaml")) == ["sun", "tree", "house"]
    shown, tagged = images.labels.holding(["tree"]), images.tags.holding(["tree", "trees"])
    assert 0.3 < tagged[shown].mean() < 0.9 and 0.3 < shown[tagged].mean() < 0.9
    assert {"the", "nikon", "trees", "forest"} <= set(images.tags.vocabulary)
    x = np.hstack([np.load(tmp_path / f"features/{name}.npz")["values"] for name in ("colour", "shape")])
    weights = np.linalg.lstsq(x[~images.is_test], shown[~images.is_test] * 1.0, rcond=1e-4)[0]
    assert average_precision(shown[images.is_test], x[images.is_test] @ weights) > 2 * shown.mean()


def test_the_seed_decides_every_byte(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        write_demo(tmp_path / name, seed, images=30)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    with zipfile.ZipFile(tmp_path / "a/images.zip") as pictures:
        assert pictures.namelist() == [f"{name}.jpg" for name in read_images(tmp_path / "a").ids]
        assert Image.open(pictures.open("demo00029.jpg")).size == (96, 96)
    for archive in [*tmp_path.glob("a/*.zip"), *tmp_path.glob("a/features/*")]:
        with zipfile.ZipFile(archive) as members:
            assert {entry.date_time[0] for entry in members.infolist()} == {1980}


def test_a_demo_that_is_there_is_not_drawn_again(tmp_path, monkeypatch):
    write_demo(tmp_path, images=30)
    before = contents(tmp_path)
    (tmp_path / "features/shape.npz").unlink()
    write_demo(tmp_path, images=30)
    assert contents(tmp_path) == before
    monkeypatch.delattr(demo, "draw_picture")
    write_demo(tmp_path, images=30)


def test_an_interrupted_rewrite_is_no_collection_and_can_be_repeated(tmp_path, monkeypatch):
    write_demo(tmp_path / "old", images=30)
    write_demo(tmp_path / "new", 1, images=40, pictures=False)
    replacing = demo.replacing
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(demo, "replacing", lambda path: 1 / 0 if path.name == "shape.npz" else replacing(path))
        write_demo(tmp_path / "old", 2, images=30)
    assert not (tmp_path / "old/images.csv").exists()
    write_demo(tmp_path / "old", 1, images=40, pictures=False)
    assert contents(tmp_path / "old") == contents(tmp_path / "new")


@pytest.mark.parametrize(
    ("was_demo", "name"), [(False, "images.csv"), (False, "cat.jpg"), (True, "concepts.yaml")]
)
def test_the_users_files_are_never_replaced(tmp_path, was_demo, name):
    if was_demo:
        write_demo(tmp_path, images=30)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=name):
        write_demo(tmp_path, images=30)
    assert contents(tmp_path) == before
