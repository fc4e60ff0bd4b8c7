import os
import zipfile
from pathlib import Path

import pytest

from tagsvm.data.collection.library import photo_ids, read_library
from tagsvm.data.pictures import source
from tagsvm.data.pictures.decode import UnreadablePicture
from tagsvm.data.pictures.source import open_pictures
from tagsvm.data.published import publish
from tagsvm.errors import InputError

FILES = ["007.jpg", "trip/cafe\u0301.v2.PNG", "x.jpg", "x.png", "._007.jpg", "__MACOSX/y.jpg", "notes.txt"]


def write_files(folder):
    for name in FILES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(name.encode())


@pytest.fixture(params=["folder", "beside the table", "zip of files", "zip of the folder"])
def collection(request, tmp_path):
    (tmp_path / "images.csv").touch()
    if request.param == "folder":
        write_files(tmp_path / "images")
    elif request.param == "beside the table":
        (tmp_path / "images.csv").write_text("tags;ID\ndog;007\n")
        write_files(tmp_path)
    else:
        with zipfile.ZipFile(tmp_path / "images.zip", "w") as archive:
            for name in FILES:
                archive.writestr(("images/" if request.param == "zip of the folder" else "") + name, name)
    with open_pictures(tmp_path) as pictures:
        yield pictures


def test_a_collections_ids_have_a_suffix_only_where_needed(collection):
    assert collection.ids == ["007", "trip/café.v2", "x.jpg", "x.png"]
    with collection.open_file("trip/café.v2.PNG") as file:
        assert file.read() == FILES[1].encode()


def test_ids_may_be_written_as_paths(collection):
    assert collection.locate(["007", "007.jpg", "images/007.jpg"]) == ["007.jpg"] * 3
    assert collection.locate(["trip\\café.v2"]) == ["trip/café.v2.PNG"]


def test_an_id_with_no_picture_or_two_is_an_error(collection):
    with pytest.raises(InputError, match=r"no picture for '7'.*'007\.jpg'"):
        collection.locate(["007", "7"])
    with pytest.raises(InputError, match=r"'x\.jpg', 'x\.png' share an id"):
        collection.locate(["x"])


def test_a_plain_folders_ids_are_relative_paths(tmp_path):
    write_files(tmp_path)
    assert open_pictures(tmp_path).ids == ["007.jpg", "trip/café.v2.PNG", "x.jpg", "x.png"]


def test_zip_names_from_macos_are_utf8(tmp_path):
    path = tmp_path / "photos.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("caf??.jpg", "")
    path.write_bytes(path.read_bytes().replace(b"caf??", "café".encode()))
    with open_pictures(path) as pictures:
        assert pictures.ids == ["café.jpg"]


def test_a_member_past_the_expansion_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_MEMBER_BYTES", 2**20)
    with zipfile.ZipFile(tmp_path / "images.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.bmp", bytes(2**20 + 1))
    with open_pictures(tmp_path) as pictures, pytest.raises(UnreadablePicture, match="more than 1 MB"):
        pictures.thumbnail("a", 32)


def test_a_collection_with_no_pictures_or_a_damaged_zip(tmp_path):
    (tmp_path / "images.csv").touch()
    with pytest.raises(InputError, match=r"Put them in images/ or images\.zip"):
        open_pictures(tmp_path)
    (tmp_path / "images.zip").write_text("half a download")
    with pytest.raises(InputError, match=r"images\.zip cannot be read"):
        open_pictures(tmp_path)


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize("results", ["", "results/mine/"])
def test_only_a_studys_own_figures_are_left_out(tmp_path, results):
    publish(tmp_path / results, "figures.1", {"figures/ours.png": b"1", "figures/edited.png": b"2"})
    (tmp_path / results / "figures/edited.png").write_text("3")
    touch(tmp_path / results, "figures/mine.png", "work/a.jpg")
    expected = ["figures/edited.png", "figures/mine.png", "work/a.jpg"]
    assert open_pictures(tmp_path).ids == [results + name for name in expected]


def test_bins_snapshots_and_previews_are_skipped_by_name(tmp_path):
    kept = ["My.photoslibrary/originals/0/a.jpg", "Snapshots/a.jpg", "immich/upload/a.jpg", "thumbs/a.jpg"]
    folders = [
        *("#snapshot", "trip/#Recycle", "@Recently-Snapshot", "@Recycle", "$Recycle.Bin", "trip/@eaDir"),
        *(".dtrash", "Catalog Previews.lrdata", "My.photoslibrary/resources", "immich/thumbs", "storage"),
    ]
    touch(tmp_path, *kept, *(f"{folder}/a.jpg" for folder in folders))
    touch(tmp_path, "immich/thumbs/.immich", "storage/.ppstorage", "film.mov", "notes.txt")
    pictures = open_pictures(tmp_path)
    assert pictures.ids == kept
    assert sorted(name for name, _ in pictures.skipped) == sorted([*folders, "film.mov"])


def test_a_raw_file_and_its_jpeg_are_one_photo(tmp_path):
    touch(tmp_path, "a.CR2", "a.JPG", "a.bmp", "b.nef", "b.dng", "trip/a.CR2")
    pictures = open_pictures(tmp_path)
    assert pictures.ids == ["a.JPG", "a.bmp", "b.dng", "trip/a.CR2"]
    assert pictures.locate(["a.CR2", "b"]) == ["a.JPG", "b.dng"]


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        *(
            (pattern, ["2019/Exports/a.jpg"])
            for pattern in ("exports", "Exports/", "**/Exports/**", "2019/Ex*")
        ),
        ("*.PNG", ["2019/b.png"]),
        ("[old] scans", ["[old] scans/c.jpg"]),
        ("{folder}/2019", ["2019/Exports/a.jpg", "2019/b.png"]),
        ("port", []),
    ],
)
@pytest.mark.parametrize("has_table", [False, True])
def test_excluded_patterns(tmp_path, caplog, pattern, left_out, has_table):
    names = ["2019/Exports/a.jpg", "2019/b.png", "[old] scans/c.jpg", "d.jpg"]
    touch(tmp_path, *names)
    if has_table:
        (tmp_path / "images.csv").write_text("id,tags\n" + "".join(f"{name},\n" for name in names))
    ids = photo_ids(tmp_path, [pattern.format(folder=tmp_path)])
    assert [name for name in names if name not in ids] == left_out
    assert ("nothing here matches" in caplog.text) == (not left_out)


@pytest.mark.parametrize(("listed", "newer"), [("b", "a"), ("b.jpg", "a.jpg")])
def test_photos_newer_than_the_table_follow_its_rows(tmp_path, listed, newer):
    touch(tmp_path, "images/a.jpg", "images/b.jpg")
    (tmp_path / "images.csv").write_text(f"id,tags\n{listed},dog\n")
    library = read_library(tmp_path, with_unlisted=True)
    assert photo_ids(tmp_path) == library.ids == [listed, newer]
    assert library.is_test.tolist() == [False, True]
    assert read_library(tmp_path).ids == [listed]


def test_a_list_of_files_and_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    touch(tmp_path, "trip/a.jpg", "trip/b.jpg", "c.jpg", "d.jpg", "e.mov")
    pictures = open_pictures([Path("trip"), tmp_path / "c.jpg", tmp_path / "trip/a.jpg"])
    assert pictures.ids == [str(tmp_path / "c.jpg"), "trip/a.jpg", "trip/b.jpg"]
    assert pictures.path("trip/b.jpg") == tmp_path / "trip/b.jpg"
    for name, message in {"absent.jpg": "no such file", "e.mov": "not a picture"}.items():
        with pytest.raises(InputError, match=message):
            open_pictures([Path(name)])


def test_a_folder_that_cannot_be_listed_is_named(tmp_path, monkeypatch, caplog):
    write_files(tmp_path)
    scandir = os.scandir

    def refusing(path):  # permissions do not stop root
        if path == str(tmp_path / "trip"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert open_pictures(tmp_path).ids == ["007.jpg", "x.jpg", "x.png"]
    assert "trip cannot be read: Permission denied" in caplog.text


@pytest.mark.parametrize("place", ["images", "images.zip"])
def test_a_stray_picture_does_not_hide_a_collections_own(tmp_path, place):
    (tmp_path / "images.csv").write_text("id,tags\n007,dog\n")
    (tmp_path / "007.jpg").touch()
    if place == "images":
        write_files(tmp_path / place)
    else:
        with zipfile.ZipFile(tmp_path / place, "w") as archive:
            archive.writestr("007.jpg", "")
    with open_pictures(tmp_path) as pictures:
        assert pictures.root == tmp_path / place
