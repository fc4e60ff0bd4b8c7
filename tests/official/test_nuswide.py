import codecs
import sys
from pathlib import Path

import numpy as np
import pytest

from tagsvm.data.official import nuswide
from tagsvm.errors import InputError
from tests.official import miniature
from tests.official.miniature import RAR, lines, pack, unpack, word_lists

CH = "Low_Level_Features/Normalized_CH.dat"


def features_of(data_dir):
    return miniature.features_of(data_dir, "nuswide", threads=2)[0]


def assert_miniature_features(data_dir):
    read = features_of(data_dir)
    assert read.keys() == miniature.WIDTHS.keys()
    for name, values in read.items():
        np.testing.assert_array_equal(values, miniature.nuswide_feature(name))


@pytest.mark.parametrize("release", [miniature.nuswide, miniature.nuswide_2025])
@pytest.mark.parametrize("place", [pack, unpack])
@pytest.mark.parametrize("depth", ["", "my copy/2009/files"])
def test_either_release_packed_or_not_at_any_depth(tmp_path, release, place, depth):
    place(tmp_path / "raw/nuswide" / depth, release())
    images = nuswide.read_images(tmp_path)
    assert images.ids == miniature.PHOTOS
    assert np.flatnonzero(images.is_test).tolist() == [1, 4, 6, 9]
    assert word_lists(images.labels) == [
        ["lake"],
        ["lake", "sky"],
        [],
        [],
        ["sky"],
        ["sky"],
        [],
        [],
        [],
        ["lake"],
    ]
    tags = [["Lake", "water"], ["blue", "sky"], [], ["a", "b", "c", "d"], ["sky", "東京"], *[["x"]] * 5]
    assert word_lists(images.tags) == tags
    assert images.is_labelled.all()
    assert images.origin == "generated"


@pytest.mark.parametrize("place", [pack, unpack])
def test_features_keep_their_sign_and_row_order(tmp_path, monkeypatch, place):
    monkeypatch.setattr("tagsvm.data.official.members.CHUNK_BYTES", 1000)
    place(tmp_path / "raw/nuswide/deep/er", miniature.nuswide())
    assert_miniature_features(tmp_path)


def halved(members, names):
    """With these features in Train_ and Test_ files only."""
    for name in names:
        rows = members.pop(f"Low_Level_Features/Normalized_{name}.dat").splitlines(keepends=True)
        for half, kept in (("Test", (1, 4, 6, 9)), ("Train", (0, 2, 3, 5, 7, 8))):
            members[f"Low_Level_Features/{half}_Normalized_{name}.dat"] = b"".join(rows[row] for row in kept)
    return members


@pytest.mark.parametrize("place", [pack, unpack])
@pytest.mark.parametrize("names", [miniature.WIDTHS, ["WT"]])
def test_a_copy_under_the_other_name_with_only_train_and_test_files(tmp_path, place, names):
    place(tmp_path / "raw/nuswide", {"Low_Level_Features.rar": halved(miniature.nuswide()[RAR], names)})
    assert_miniature_features(tmp_path)


def test_halves_of_another_split_or_one_half_alone_are_refused(tmp_path):
    members = halved(miniature.nuswide()[RAR], ["WT"])
    members["Low_Level_Features/Test_Normalized_WT.dat"] *= 2
    pack(tmp_path / "raw/nuswide", {RAR: members})
    with pytest.raises(InputError, match=r"Test_Normalized_WT.dat .* 8 rows, not 4"):
        features_of(tmp_path)
    del members["Low_Level_Features/Test_Normalized_WT.dat"]
    pack(tmp_path / "raw/nuswide", {RAR: members})
    with pytest.raises(InputError, match=r"it holds no Normalized_WT.dat"):
        features_of(tmp_path)


def test_a_solid_compressed_rar(tmp_path):
    """solid.rar is the miniature's RAR, compressed as one stream in the format of RAR 2.9."""
    solid = Path(__file__).with_name("solid.rar").read_bytes()
    assert solid[10] & 0x08, "the archive header's solid flag"
    (pack(tmp_path / "raw/nuswide", {}) / RAR).write_bytes(solid)
    assert_miniature_features(tmp_path)


def test_reading_a_rar_writes_nothing_wherever_its_members_point(tmp_path, monkeypatch):
    members = {f"../{name}": data for name, data in miniature.nuswide()[RAR].items()}
    monkeypatch.chdir(pack(tmp_path / "data é/raw/nuswide", {RAR: members}))
    before = miniature.snapshot(tmp_path)
    assert_miniature_features(tmp_path / "data é")
    assert miniature.snapshot(tmp_path) == before


def test_files_saved_by_a_windows_editor_read_the_same(tmp_path):
    archives = miniature.nuswide()
    for members in archives.values():
        for name, data in members.items():
            members[name] = codecs.BOM_UTF8 + data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n") + b"\r\n"
    unpack(tmp_path / "raw/nuswide", archives)
    images = nuswide.read_images(tmp_path)
    assert (images.ids, images.labels.matrix.nnz) == (miniature.PHOTOS, 6)
    assert_miniature_features(tmp_path)


def without_split_files(archives):
    archives["Groundtruth.zip"] = {
        n: d for n, d in archives["Groundtruth.zip"].items() if "TrainTest" not in n
    }
    return archives


@pytest.mark.parametrize(
    ("archive", "member", "content", "message"),
    [
        (
            "NUS_WID_Tags.zip",
            "All_Tags.txt",
            lines(["1 a"] * 9),
            r"All_Tags.txt in .* 9 rows, not 10. Many copies",
        ),
        ("NUS_WID_Tags.zip", "All_Tags.txt", lines(["1 a", "b"] * 5), r"Row 2 of All_Tags.txt .* photo id"),
        (
            "NUS_WID_Tags.zip",
            "All_Tags.txt",
            lines(sorted(miniature.PHOTOS)),
            r"Row 1 of Imagelist.txt .* order",
        ),
        (
            "NUS_WID_Tags.zip",
            "All_Tags.txt",
            None,
            r"NUS_WID_Tags.zip cannot be used: it holds no All_Tags.txt",
        ),
        ("ConceptsList.zip", "Concepts81.txt", b"sky\n", r"1 concepts, not 2"),
        ("Groundtruth.zip", "AllLabels/Labels_sky.txt", None, r"lacks Labels_sky.txt"),
        ("Groundtruth.zip", "AllLabels/Labels_sky.txt", b"", r"Labels_sky.txt .* 0 rows, not 10"),
        ("Groundtruth.zip", "AllLabels/Labels_sky.txt", lines("0102110000"), r"Row 4 of Labels_sky.txt"),
        (
            "Groundtruth.zip",
            "AllLabels/Labels_sky.txt",
            lines([*"010011", 10, *"000"]),
            r"Row 7 of Labels_sky",
        ),
        ("Groundtruth.zip", "TrainTestLabels/Labels_sky_Test.txt", lines("1000"), r"Row 2 .* another split"),
        ("Groundtruth.zip", "TrainTestLabels/Labels_sky_Test.txt", lines("11000"), r"5 rows, not 4"),
        (
            "ImageList.zip",
            "ImageList/TestImagelist.txt",
            lines(["a\\1_9.jpg"] * 4),
            r"Row 1 of TestImagelist",
        ),
    ],
)
def test_a_fault_is_named_by_file_and_row(tmp_path, archive, member, content, message):
    archives = miniature.nuswide()
    archives[archive][member] = content
    if content is None:
        del archives[archive][member]
    pack(tmp_path / "raw/nuswide", archives)
    with pytest.raises(InputError, match=message):
        nuswide.read_images(tmp_path)


@pytest.mark.parametrize(
    ("sky", "message"),
    [("0100100000", "5 positive labels, not 6"), ("1100100000", "6 images with no label, not 5")],
)
def test_label_totals_are_checked(tmp_path, sky, message):
    archives = without_split_files(miniature.nuswide())
    archives["Groundtruth.zip"]["AllLabels/Labels_sky.txt"] = lines(sky)
    pack(tmp_path / "raw/nuswide", archives)
    with pytest.raises(InputError, match=message):
        nuswide.read_images(tmp_path)


@pytest.mark.parametrize(
    ("last_rows", "message"),
    [
        (["0 " * 63], r"Row 10 of .*Normalized_CH.dat .*holds 63 numbers, not 64"),
        (["0 " * 63 + "NaN"], r"Row 10 of .*Normalized_CH.dat .* not a finite number"),
        (["0 " * 63 + "0,5"], r"Row 10 of .*Normalized_CH.dat .* not a finite number"),
        ([], r"Normalized_CH.dat .*has 9 rows, not 10"),
        (["0 " * 64] * 3, r"Normalized_CH.dat .*has 12 rows, not 10"),
    ],
)
@pytest.mark.parametrize("place", [pack, unpack])
def test_a_feature_fault_is_named_by_file_and_row(tmp_path, monkeypatch, place, last_rows, message):
    monkeypatch.setattr("tagsvm.data.official.members.CHUNK_BYTES", 300)
    archives = miniature.nuswide()
    archives[RAR][CH] = lines(["0 " * 64] * 9 + [" ", *last_rows])
    place(tmp_path / "raw/nuswide", archives)
    with pytest.raises(InputError, match=message):
        features_of(tmp_path)


@pytest.mark.parametrize(
    "spoil",
    [lambda data: data[:-100], lambda data: data[:5000], lambda data: data.replace(b"2.625", b"7.625", 1)],
)
def test_a_damaged_rar_is_refused(tmp_path, spoil):
    path = pack(tmp_path / "raw/nuswide", miniature.nuswide()) / RAR
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(InputError, match=f"{RAR} cannot be used"):
        features_of(tmp_path)


def test_unpacked_features_need_no_rar_reader(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "unrar.cffi", None)
    folder = pack(tmp_path / "raw/nuswide", miniature.nuswide())
    with pytest.raises(InputError, match="pip install unrar2-cffi"):
        features_of(tmp_path)
    unpack(folder, {RAR: miniature.nuswide()[RAR]})
    assert_miniature_features(tmp_path)


def test_generated_data_never_passes_as_official(tmp_path):
    archives = miniature.nuswide()
    for name in ("NUS_WID_Tags.zip", "Groundtruth.zip", "ConceptsList.zip"):
        del archives[name]["GENERATED.json"]
    folder = pack(tmp_path / "raw/nuswide", archives)
    assert nuswide.read_images(tmp_path).origin == "generated"

    (folder / "ImageList.zip").unlink()
    with pytest.raises(InputError, match="2 concepts, not 81"):
        nuswide.read_images(tmp_path)
    with pytest.raises(InputError, match="holds generated features"):
        features_of(tmp_path)
