import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from tagsvm.data.collection.features import extract_features, load_features
from tagsvm.data.pictures import descriptors, extract
from tagsvm.data.pictures.catalogue import BUILT_IN
from tagsvm.data.pictures.photos import Pictures
from tagsvm.data.pictures.source import FolderPictures
from tagsvm.errors import InputError
from tests.features import load_feature


@pytest.fixture
def decoded(monkeypatch):
    """The names of the pictures that get decoded."""
    names, decode = [], Pictures.decode
    monkeypatch.setattr(
        Pictures, "decode", lambda self, name, side: names.append(name) or decode(self, name, side)
    )
    return names


@pytest.fixture
def computed(monkeypatch):
    """An entry for each picture whose feature gets computed."""
    pictures, compute = [], descriptors.Descriptor.compute
    monkeypatch.setattr(
        descriptors.Descriptor,
        "compute",
        lambda self, batch: pictures.extend(batch.pictures) or compute(self, batch),
    )
    return pictures


def exif(tag, value):
    data = Image.Exif()
    data[tag] = value
    return data


def moments(folder, ids, threads=1):
    return load_feature(folder, "colour_moments", ids, threads).values


def test_each_picture_is_decoded_once_and_then_comes_from_the_cache(photos, decoded):
    folder, ids = photos
    first = load_features(folder, BUILT_IN, ids, threads=3)
    again = load_features(folder, BUILT_IN, [ids[3], ids[0], ids[3]])
    assert sorted(decoded) == ids
    for name, feature in first.items():
        np.testing.assert_array_equal(again[name].values, feature.values[[3, 0, 3]])
        assert (feature.kind, feature.values.dtype) == (f"tagsvm:{name}:v1", np.float32)
        assert feature.values.shape == (5, BUILT_IN[name].dimensions)
    assert sorted(path.name for path in folder.iterdir()) == ids


def test_threads_and_a_partly_filled_cache_change_nothing(photos, cache):
    folder, ids = photos
    expected = moments(folder, ids)
    shutil.rmtree(cache)
    moments(folder, ids[1:3])
    mixed = load_features(folder, ["correlogram", "colour_moments"], ids, threads=2)
    np.testing.assert_array_equal(mixed["colour_moments"].values, expected)


def test_an_edit_that_keeps_size_and_date_is_noticed(photos, decoded):
    folder, ids = photos
    before, status = moments(folder, ids), (folder / ids[0]).stat()
    shutil.copyfile(folder / ids[1], folder / ids[0])
    os.utime(folder / ids[0], ns=(status.st_atime_ns, status.st_mtime_ns))
    np.testing.assert_array_equal(moments(folder, ids), before[[1, 1, 2, 3, 4]])
    assert decoded == ids  # the new content is that of a known picture


def test_an_edit_within_a_zip_is_noticed(photos):
    folder, ids = photos
    found = []
    for name in ids[:2]:
        with zipfile.ZipFile(folder / "photos.zip", "w") as archive:
            archive.writestr(zipfile.ZipInfo("a.bmp"), (folder / name).read_bytes())
        found.append(moments(folder / "photos.zip", ["a.bmp"])[0])
    np.testing.assert_array_equal(found, moments(folder, ids[:2]))


def test_a_new_version_of_an_extractor_does_not_use_old_rows(photos, decoded, monkeypatch):
    moments(*photos)
    monkeypatch.setattr(descriptors, "VERSION", descriptors.VERSION + 1)
    moments(*photos)
    assert decoded == photos[1] * 2


def test_an_edit_to_the_extractors_code_does_not_use_old_rows(photos, computed, monkeypatch):
    code = photos[0] / "descriptors.py"
    monkeypatch.setattr(descriptors, "__file__", str(code))
    for text, count in [("BINS = 8", 5), ("BINS = 8", 5), ("BINS = 9", 10)]:
        code.write_text(text)
        moments(*photos)
        assert len(computed) == count


@pytest.mark.parametrize("library", ["numpy", "pillow"])
def test_an_upgraded_library_does_not_use_old_rows(photos, computed, monkeypatch, library):
    moments(*photos)
    (record := photos[0] / f"site/{library}-99.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text(f"Name: {library}\nVersion: 99\n")
    monkeypatch.syspath_prepend(record.parent)
    moments(*photos)
    assert len(computed) == 10


def test_the_cache_follows_the_picture(tmp_path, scene, decoded):
    ids = [f"{seed}.jpg" for seed in range(3)]
    (shoot := tmp_path / "library/shoot").mkdir(parents=True)
    for seed, name in enumerate(ids):
        scene(seed).save(shoot / name)
    expected = moments(shoot.parent, [f"shoot/{name}" for name in ids])
    decoded.clear()
    np.testing.assert_array_equal(moments(shoot, ids), expected)
    shoot = shoot.rename(tmp_path / "renamed")
    (shoot / ids[0]).chmod(0o400)
    scene(1).save(
        shoot / ids[1], comment="a dog", xmp=b"<dc:subject>dog</dc:subject>", exif=exif(0x010F, "Kodak")
    )
    (shoot / ids[2]).rename(shoot / "dog.jpg")
    ids[2] = "dog.jpg"
    np.testing.assert_array_equal(moments(shoot, ids), expected)
    packed = Path(shutil.make_archive(tmp_path / "packed", "zip", shoot))
    np.testing.assert_array_equal(moments(packed, ids), expected)
    assert not decoded


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_metadata_in_other_formats_costs_no_computing(tmp_path, scene, computed, suffix):
    for maker in ("Kodak", "Agfa, and a longer name"):
        scene().save(tmp_path / f"a.{suffix}", exif=exif(0x010F, maker))
        moments(tmp_path, [f"a.{suffix}"])
    assert len(computed) == 1


def test_metadata_that_changes_the_picture_is_noticed(tmp_path, scene):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    found = set()
    for options in ({}, {"exif": exif(ExifTags.Base.Orientation, 6)}, {"icc_profile": swapped}):
        scene().save(tmp_path / "a.jpg", **options)
        found.add(moments(tmp_path, ["a.jpg"]).tobytes())
    assert len(found) == 3


def test_a_shard_opens_only_its_own_files_and_a_rerun_none(photos, monkeypatch):
    opened, open_file = set(), FolderPictures.open_file
    monkeypatch.setattr(
        FolderPictures, "open_file", lambda self, name: opened.add(name) or open_file(self, name)
    )
    folder, ids = photos
    for expected in (set(ids[:2]), set()):
        opened.clear()
        moments(folder, ids[:2])
        assert opened == expected


def test_unreadable_pictures_are_named_and_skipped(photos, caplog):
    folder, ids = photos
    (folder / ids[1]).write_text("no picture")
    (folder / ids[2]).write_bytes((folder / ids[2]).read_bytes()[:500])
    (folder / ids[3]).unlink()
    (folder / ids[3]).symlink_to("gone")
    for _ in ("computed", "cached"):
        caplog.clear()
        feature = load_feature(folder, "correlogram", ids)
        assert feature.present.tolist() == feature.values.any(axis=1).tolist() == [1, 0, 0, 0, 1]
        assert [name for name in ids if name in caplog.text] == ids[1:4]
    with pytest.raises(InputError, match="none of the 3 pictures"):
        moments(folder, ids[1:4])


def test_a_damaged_cache_is_replaced(photos, cache):
    expected = moments(*photos)
    batches = list(cache.rglob("*.npz"))
    for batch in batches:
        batch.write_bytes(batch.read_bytes()[:300])
    np.testing.assert_array_equal(moments(*photos), expected)
    assert not any(batch.exists() for batch in batches)


def test_a_cache_that_cannot_be_written_only_warns(photos, cache, monkeypatch, caplog):
    (cache / "file").touch()
    monkeypatch.setenv("TAGSVM_CACHE", str(cache / "file"))
    assert moments(*photos).any(axis=1).all()
    assert "Set TAGSVM_CACHE" in caplog.text


def test_an_interrupted_run_keeps_what_it_computed(photos, decoded, monkeypatch):
    folder, ids = photos
    decode = Pictures.decode

    def interrupt(self, name, side):
        if name == ids[4]:
            raise KeyboardInterrupt
        return decode(self, name, side)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(extract, "BATCH_SIZE", 2)
        patch.setattr(Pictures, "decode", interrupt)
        moments(folder, ids)
    moments(folder, ids)
    assert decoded == ids


def test_two_processes_fill_one_cache(photos, cache, decoded):
    folder, ids = photos
    code = (
        "import pathlib, sys; from tagsvm.data.collection.features import load_features;"
        "load_features(pathlib.Path(sys.argv[1]), ['colour_moments'], sys.argv[2:])"
    )
    runs = [subprocess.Popen([sys.executable, "-c", code, folder, *part]) for part in (ids[:3], ids[2:])]
    assert [run.wait() for run in runs] == [0, 0]
    shared = moments(folder, ids)
    assert not decoded
    shutil.rmtree(cache)
    np.testing.assert_array_equal(shared, moments(folder, ids))


def test_extracting_ignores_stored_features(photos):
    folder, ids = photos
    (folder / "features").mkdir()
    np.savez(folder / "features/correlogram.npz", id=ids, values=np.ones((5, 2)))
    assert load_feature(folder, "correlogram", ids).values.shape == (5, 2)
    assert extract_features(folder, ["correlogram"], ids)["correlogram"].values.shape == (5, 144)
