import csv

import numpy as np
import pytest

from tagsvm.data.collection.concepts import label_phrases
from tagsvm.data.collection.images import read_images
from tagsvm.data.imageset import StoredImages, write_images
from tagsvm.errors import InputError


def write(folder, concepts, cells, tags=None):
    (folder / "concepts.yaml").write_text("".join(f'"{name}": [term]\n' for name in concepts))
    with (folder / "images.csv").open("w", newline="") as file:
        rows = [(row, "test", tags[row] if tags else "", cell) for row, cell in enumerate(cells)]
        csv.writer(file).writerows([("id", "split", "tags", "labels"), *rows])


def stored(folder, concepts=None):
    write_images(folder / "images.h5", read_images(folder, concepts))
    return StoredImages(folder / "images.h5")


@pytest.mark.parametrize(
    ("concepts", "cell", "expected"),
    [
        *(
            (["dog", "Hot dog", "sky"], f"sky {spelling}", ["Hot dog", "sky"])
            for spelling in ("hot dog", "HOT  dog", "hot_dog", "hotdog", "hot-dog", ",hot dog;")
        ),
        (["dog", "hot dog"], "dog hot dog", ["dog", "hot dog"]),
        (["dog", "hot dog"], "hot, dog", ["dog"]),
        (["dog", "hot_dog"], "hot dog", ["hot_dog"]),
        (["hot", "dog", "hot_dog"], "hot dog", ["hot", "dog"]),
        (["hot", "dog", "hot dog", "sky"], "hot dog, sky", ["hot dog", "sky"]),
        (["hot", "dog", "hot dog"], "hot_dog", ["hot dog"]),
        (["hot dog", "hotdog"], "hot_dog", ["hot dog"]),
        (["hot dog", "hotdog"], "hotdog", ["hotdog"]),
        (["sun", "sunset"], "sun set", ["sun"]),
        (["york", "new york", "new york city"], "new york city", ["new york city"]),
        (["C", "C#", "C++"], "c#", ["C#"]),
        (["C", "C++"], "C#", []),
        (["A", "A+", "A-"], "A- A", ["A", "A-"]),
        (["net", ".net"], ".NET", [".net"]),
        (["+", "?"], "?", ["?"]),
        (["dog", "hot dog", "C#"], "['hot dog', 'C#']", ["hot dog", "C#"]),
        (["dog", "cat"], "dog|cat", ["dog", "cat"]),
        (["John", "Smith, John", "dog"], "dog Smith, John", ["Smith, John", "dog"]),
        (["Straße", "b&w"], "STRASSE bw", ["Straße", "b&w"]),
        (["none", "dog"], "none", ["none"]),
    ],
)
def test_a_cell_names_these_concepts(tmp_path, concepts, cell, expected):
    write(tmp_path, concepts, [cell])
    for known in (None, label_phrases(concepts)):
        with stored(tmp_path, known) as images:
            assert [concept for concept in concepts if images.truth(concept)[0]] == expected


def test_plain_names_do_not_change_the_reading():
    assert label_phrases(["sky", "hot dog", "dog", "HotDog", "cat"]) == ["HotDog", "dog", "hot dog"]


@pytest.mark.parametrize(
    ("concepts", "cell"),
    [
        (["sea", "lion", "sea lion"], "sea lion"),
        (["hot dog", "dog house"], "hot dog house"),
        (["hot dog", "hot-dog"], "hotdog"),
    ],
)
def test_a_cell_with_two_readings_is_an_error(tmp_path, concepts, cell):
    write(tmp_path, concepts, ["", cell])
    with pytest.raises(InputError, match=rf"images\.csv, line 3: the labels '{cell}' can mean '.*' or '"):
        read_images(tmp_path)


def test_labels_are_found_without_concepts_yaml(tmp_path):
    write(tmp_path, [], ["Hot_dog", "C#", "C++"])
    with stored(tmp_path) as images:
        assert images.truth("hot dog").tolist() == [True, False, False]
        assert images.truth("C#").tolist() == [False, True, False]


def test_where_a_row_says_none_empty_cells_are_not_labelled(tmp_path, caplog):
    write(tmp_path, ["dog"], ["dog", "None", "-", "", "NA"])
    images = read_images(tmp_path)
    assert images.is_labelled.tolist() == [True, True, True, False, False]
    assert images.labels.vocabulary == ["dog"]
    assert "2 of the 5 test rows have no labels" in caplog.text


@pytest.mark.parametrize(
    ("done", "has_tags", "expected"),
    [
        ("all", True, ()),
        ("all", False, ()),
        ("all, sorted by label", True, ()),
        ("the first", True, ("test",)),
        ("the first", False, ("test",)),
        ("all but the last", True, ("test",)),
        ("a sample", True, ("test",)),
    ],
)
def test_unfinished_labelling_is_noticed(tmp_path, caplog, done, has_tags, expected):
    random = np.random.default_rng(0)
    truth = random.choice(["dog", "cat", "", ""], 400)
    truth = np.sort(truth) if "sorted" in done else truth
    tags = np.where(random.random(400) < 0.6, truth, random.choice(["dog", *"abcdefghi"], 400))
    rows = np.arange(400)
    seen = {"the first": rows < 100, "all but the last": rows < 350, "a sample": random.random(400) < 0.5}
    write(tmp_path, ["dog", "cat"], np.where(seen.get(done, True), truth, ""), has_tags and tags.tolist())
    with stored(tmp_path) as images:
        assert images.partly_labelled == expected
    assert ("unfinished work" in caplog.text) == bool(expected)


@pytest.mark.parametrize("name", ["mirflickr-10k", "mirflickr-3k", "mirflickr-tags", "nuswide-1k"])
def test_real_collections_raise_no_alarm(real_data, caplog, name):
    assert read_images(real_data / name).is_labelled.all()
    assert not caplog.text
