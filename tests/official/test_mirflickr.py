import numpy as np
import pytest

from tagsvm.data.imageset import has_features, map_feature, write_features
from tagsvm.data.official import features, mirflickr, numbered
from tagsvm.errors import InputError
from tests.official import miniature
from tests.official.miniature import ANNOTATIONS, EDGES, features_of, lines, pack, unpack, word_lists

FIFTH = "features_edgehistogram/0/5.txt"


@pytest.mark.parametrize("place_annotations", [pack, unpack])
def test_image_n_is_index_n_minus_one_and_only_r1_files_count(tmp_path, place_annotations):
    archives = miniature.mirflickr()
    folder = pack(tmp_path / "raw/mirflickr", {"tags.zip": archives["tags.zip"]})
    place_annotations(folder, {ANNOTATIONS: archives[ANNOTATIONS]})
    images = mirflickr.read_images(tmp_path)
    assert images.ids[0] == "im1" and images.ids[-1] == "im10"
    assert word_lists(images.tags)[:5] == [["dog", "puppy"], [], ["caf\ufffd", "sea"], ["a\u2028b"], ["t4"]]
    assert word_lists(images.labels) == [["dog"], [], ["sea"], ["dog"], *[[]] * 6]
    assert images.is_test.tolist() == images.is_labelled.tolist() == [True] * 4 + [False] * 6
    assert images.origin == "generated"


def test_features_come_in_row_order_whatever_the_zips_order(tmp_path, monkeypatch):
    monkeypatch.setattr(numbered, "BLOCK_FILES", 3)
    pack(tmp_path / "raw/mirflickr", miniature.mirflickr())
    read, present = features_of(tmp_path, "mirflickr")
    assert list(read) == ["edge_histogram"] and present.all()
    np.testing.assert_array_equal(read["edge_histogram"], miniature.edge_histograms())


@pytest.mark.parametrize(
    ("numbers", "fault"),
    [
        ([1] * 149, "149 numbers, not 150"),
        ([], "0 numbers, not 150"),
        ([1] * 149 + ["NaN"], "something that is not a finite number"),
        ([1] * 149 + [-1], "a negative number"),
    ],
)
def test_a_bad_histogram_is_named_and_left_out(tmp_path, monkeypatch, caplog, numbers, fault):
    monkeypatch.setattr(numbered, "BLOCK_FILES", 3)
    archives = miniature.mirflickr()
    archives[EDGES][FIFTH] = lines(numbers)
    pack(tmp_path / "raw/mirflickr", archives)
    write_features(tmp_path / "features.h5", 10, *features.read_features(tmp_path, "mirflickr", 10))
    present = np.arange(10) != 5
    np.testing.assert_array_equal(has_features(tmp_path / "features.h5"), present)
    stored = map_feature(tmp_path / "features.h5", "edge_histogram")
    np.testing.assert_array_equal(stored, miniature.edge_histograms() * present[:, None])
    assert f"5.txt holds {fault}" in caplog.text


@pytest.mark.parametrize(
    ("archive", "changes", "message"),
    [
        ("tags.zip", {"tags/0/5.txt": None}, r"tags.zip has 9 images, not 10"),
        ("tags.zip", {"tags/0/0.txt": None, "tags/0/10.txt": b""}, r"tags.zip lacks 0.txt"),
        ("tags.zip", {"tags/0/5.txt": None, "tags/1/4.txt": b""}, r"tags.zip lacks 5.txt"),
        (ANNOTATIONS, {"sea_r1.txt": None}, r"lacks sea_r1.txt"),
        (ANNOTATIONS, {"dog_r1.txt": lines([1, 0])}, r"Row 2 of dog_r1.txt .* from 1 to 4"),
        (ANNOTATIONS, {"dog_r1.txt": lines([5, 1])}, r"Row 1 of dog_r1.txt .* from 1 to 4"),
        (ANNOTATIONS, {"dog_r1.txt": lines([1, 2, 4])}, r"4 positive labels, not 3"),
        (EDGES, {FIFTH: None}, r"9 images, not 10"),
        (EDGES, {FIFTH: b"", FIFTH.replace("5", "6"): b""}, r"over 1 bad histograms: 5.txt holds 0 numbers"),
    ],
)
def test_a_fault_is_named_by_file_and_row(tmp_path, archive, changes, message):
    archives = miniature.mirflickr()
    archives[archive] = {
        name: data for name, data in (archives[archive] | changes).items() if data is not None
    }
    pack(tmp_path / "raw/mirflickr", archives)
    with pytest.raises(InputError, match=message):
        mirflickr.read_images(tmp_path)
        features_of(tmp_path, "mirflickr")


def test_the_older_packing_is_refused_by_name(tmp_path):
    pack(tmp_path / "raw/mirflickr", {EDGES: {"eh_descriptors/eh1.txt": b"0 0\n"}})
    with pytest.raises(InputError, match=r"older packing .*mirflickr1m.v3b"):
        features_of(tmp_path, "mirflickr")


def test_unmarked_archives_are_official_and_must_have_the_official_counts(tmp_path, monkeypatch, caplog):
    archives = miniature.mirflickr()
    for members in archives.values():
        del members["GENERATED.json"]
    pack(tmp_path / "raw/mirflickr", archives)
    with pytest.raises(InputError, match="10 images, not 1,000,000"):
        features_of(tmp_path, "mirflickr", 1_000_000)

    counts = {"images": 10, "test": 4, "positives": 3, "untagged": 2, "concepts": ["dog", "sea"]}
    monkeypatch.setattr(mirflickr, "OFFICIAL_COUNTS", counts)
    assert mirflickr.read_images(tmp_path).origin == "official"
    assert "1 images with no tag; 2 were expected" in caplog.text
