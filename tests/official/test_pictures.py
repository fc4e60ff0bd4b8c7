"""MIRFLICKR-25K, and the way from an official data set's rows to its pictures."""

import pytest

from devtools.stand_ins import write_stand_ins
from tagsvm.data.collection.images import read_images as read_collection
from tagsvm.data.fingerprints import file_digest
from tagsvm.data.official import readers
from tagsvm.data.official.describe import describe
from tagsvm.data.official.inputs import fingerprint
from tagsvm.data.official.missing import missing
from tagsvm.data.official.readers import locate_pictures, read_images
from tagsvm.data.pictures.source import open_pictures
from tagsvm.errors import InputError
from tests.official import miniature
from tests.official.miniature import PHOTOS, jpeg, pack, unpack, word_lists


def picture_files(data_dir, dataset, ids):
    place, names = locate_pictures(data_dir, dataset, ids)
    with open_pictures(place) as pictures:
        return [name and read(pictures, *pictures.locate([name])) for name in names]


def read(pictures, name):
    with pictures.open_file(name) as file:
        return file.read()


@pytest.mark.parametrize("folder", ["mirflickr25k", "mirflickr"])
def test_odd_images_are_the_pool_and_all_are_labelled(tmp_path, folder):
    pack(tmp_path / "raw" / folder, miniature.mirflickr25k())
    images = read_images(tmp_path, "mirflickr25k")
    assert images.ids == ["im1", "im2", "im3", "im4"]
    assert images.is_test.tolist() == [False, True, False, True] and images.is_labelled.all()
    assert word_lists(images.tags) == [["dog", "puppy"], ["sea"], [], ["hotdog"]]
    assert word_lists(images.labels) == [["dog"], [], ["sea"], ["dog"]]
    assert picture_files(tmp_path, "mirflickr25k", images.ids) == [jpeg(number) for number in (1, 2, 3, 4)]


@pytest.mark.parametrize(
    ("renamed", "message"),
    [
        ("mirflickr/meta/tags3.txt", "3 files in meta/tags, not 4"),
        ("tags/tags0.txt", "lacks meta/tags/tags3"),
    ],
)
def test_a_lacking_tag_file_is_refused(tmp_path, renamed, message):
    archives = miniature.mirflickr25k()
    archives["mirflickr25k.zip"][renamed] = archives["mirflickr25k.zip"].pop("mirflickr/meta/tags/tags3.txt")
    pack(tmp_path / "raw/mirflickr25k", archives)
    with pytest.raises(InputError, match=message):
        read_images(tmp_path, "mirflickr25k")


@pytest.mark.parametrize("place", [pack, unpack])
@pytest.mark.parametrize(("root", "name"), [("Flickr", "hot_air/0001_{}.jpg"), ("images", "{}.JPG")])
def test_nuswides_pictures_are_found_by_photo_id(tmp_path, place, root, name):
    pictures = {name.format(photo): jpeg(int(photo) % 100) for photo in PHOTOS}
    place(tmp_path / "raw/nuswide/copy", {f"{root}.zip": pictures})
    assert not missing(tmp_path, "nuswide", "pictures")
    assert picture_files(tmp_path, "nuswide", PHOTOS) == [jpeg(int(photo) % 100) for photo in PHOTOS]
    (record,) = describe(tmp_path, "nuswide", "pictures")
    assert record["file"].startswith(root) and record["copy"] == "your own"

    before = fingerprint(tmp_path, "nuswide", "pictures", file_digest)
    place(tmp_path / "raw/nuswide/copy", {f"{root}.zip": pictures | {name.format(9): jpeg(99)}})
    assert fingerprint(tmp_path, "nuswide", "pictures", file_digest) != before


def test_a_few_lacking_pictures_are_left_out_and_many_are_refused(tmp_path, monkeypatch, caplog):
    unpack(tmp_path / "raw/nuswide", {"images.zip": {f"{photo}.jpg": jpeg(0) for photo in PHOTOS[:-1]}})
    with pytest.raises(InputError, match="no picture for '20' of the 10 images"):
        locate_pictures(tmp_path, "nuswide", PHOTOS)
    monkeypatch.setattr(readers, "MOST_WITHOUT_PICTURE", 0.1)
    assert picture_files(tmp_path, "nuswide", PHOTOS) == [jpeg(0)] * 9 + [None]
    assert "no picture for '20'" in caplog.text


def test_stand_ins_hold_the_real_photos_and_say_what_they_are(real_data, tmp_path):
    write_stand_ins(tmp_path / "raw", real_data, pictures=60)
    images = read_images(tmp_path, "mirflickr25k")
    real = read_collection(real_data / "mirflickr-10k")
    rows = sorted(range(len(real.ids)), key=lambda row: int(real.ids[row][2:]))[:60]
    assert word_lists(images.tags) == [real.tags.words(row) for row in rows]
    assert word_lists(images.labels) == [real.labels.words(row) for row in rows]
    assert len(set(picture_files(tmp_path, "mirflickr25k", images.ids))) == 60
    assert images.origin == "generated"
    assert all(
        one["copy"].startswith("a stand-in: 60 ") for one in describe(tmp_path, "mirflickr25k", "tags")
    )
