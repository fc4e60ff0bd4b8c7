import numpy as np
import pytest

from tagsvm.data.collection import layout
from tagsvm.data.collection.stored import feature_columns, read_stored_feature
from tagsvm.errors import InputError
from tests.features import load_feature


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "features").mkdir()
    (tmp_path / "images.csv").write_text("id,tags\n")
    return tmp_path


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize("ids", [["3", "1", "2"], [3, 1, 2], [b"3", b"1", b"2"]])
def test_npz_is_joined_on_the_id_and_wins_over_the_extractor(folder, ids):
    np.savez(folder / "features/correlogram.npz", id=ids, values=[[3, 30], [1, 10], [np.nan, 0]])
    feature = load_feature(folder, "correlogram", ["1", "3"])
    assert feature.values.tolist() == [[1, 10], [3, 30]]
    assert feature.values.dtype == np.float32
    assert feature.present.tolist() == [True, True]
    assert feature.kind == "file:correlogram:2"


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"id": ["a"], "values": [[1]]}, "no features for 'b'"),
        ({"id": ["a", "b", "a"], "values": [[1], [2], [3]]}, "more than one row for 'a'"),
        ({"id": ["a", "b"], "values": [[1], [np.nan]]}, "NaN or infinite values for 'b'"),
        ({"id": ["a", "b"], "values": [[1e300], [1]]}, "NaN or infinite values for 'a'"),
        ({"id": ["a", "b"], "values": [[1]]}, r"shape \(1, 1\)"),
        ({"id": [1.0, 2.0], "values": [[1], [2]]}, "texts or whole numbers"),
        ({"ids": ["a", "b"], "values": [[1], [2]]}, "needs the arrays 'id' and 'values'"),
        ({"id": np.array(["a", "b"], object), "values": [[1], [2]]}, "dtype=str"),
    ],
)
def test_bad_npz(folder, arrays, message):
    np.savez(folder / "features/f.npz", **arrays)
    with pytest.raises(InputError, match=rf"f\.npz.*{message}"):
        load_feature(folder, "f", ["a", "b"])


def test_a_file_that_is_no_npz(folder):
    (folder / "features/f.npz").write_text("half a download")
    with pytest.raises(InputError, match="cannot be read"):
        load_feature(folder, "f", ["a"])


@pytest.mark.parametrize(
    "text",
    [
        "7,0.5,1\n007,-2.5,3e0\n",
        "photo,0,1\n7,0.5,1\n007,-2.5,3\nTotal,-2,4\n",
        "\ufeffMy features\r\n\r\nID;x;y;\r\n007;-2,5;3;\r\n;;;\r\n7;0,5;1;\r\n",
        "7;0,5;1\n007;-2,5;3\n",
        "7\t.5\t1\n007\t-2.5\t3\n",
        ",id,x,y\n0,7,0.5,1\n1,007,-2.5,3\n",
        ",0,1\n7,0.5,1\n007,-2.5,3\n",
        'x,y,id\n0.5,1,"7"\n-2.5,3,"007"\n',
        "kind,id,x,y,note\ncat,7,0.5,1\ndog,007,-2.5,3,seen 2 times\n",
        "7;0.500;1.000\n007;-2.500;3.000\n",
    ],
)
def test_csv_however_it_was_saved(folder, text):
    (folder / "features/f.csv").write_bytes(text.encode())
    assert load_feature(folder, "f", ["007", "7"]).values.tolist() == [[-2.5, 3], [0.5, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1,2\nb,n/a,2\n", "line 2.*'n/a'"),
        ("a,1,2\nb,,2\n", "line 2"),
        ("a,1,2\nb,1,\n", "line 2: 'b' has 1 numbers"),
        ("a;1.234\nb;0,5\n", "line 2: the numbers hold both"),
        ("a;25;7\nb;1.500;20.000\n", r"line 2: the point in '1\.500' may mark thousands"),
        ("id,x,y\na,1,failed\nb,1,2\n", "line 2.*'failed'"),
        ("id,x,y\na,1,NA\nb,1,NA\n", "line 2.*'NA'"),
        ("a,1\nb,inf\n", "infinite values for 'b'"),
        ("a,1\nb,2\nb,3\n", "more than one row for 'b'"),
        ("id,x\n", "no features for 'a', 'b'"),
        ("", "no rows"),
    ],
)
def test_bad_csv(folder, text, message):
    (folder / "features/f.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        load_feature(folder, "f", ["a", "b"])


@pytest.mark.parametrize(
    "text",
    [
        "id,b,a\np,2,1\n",
        "B;ID;extra;A;\n2;p;9;1;\n",
        "My features\nphoto,b,a\np,2,1\n",
        ",b,a\np,2,1\n",
        '"b","a"\n"p",2,1\n',
        ",id,b,a\n0,p,2,1\n",
        "p,1,2\n",
        "q,nan,3\np,1,2\n",
        "My features,,\np,1,2\n",
    ],
)
def test_named_columns_are_matched_by_name_and_others_by_position(folder, text):
    (folder / "features/f.csv").write_text(text)
    assert read_stored_feature(folder / "features/f.csv", ["p"], ["a", "b"]).tolist() == [[1, 2]]


def test_an_npz_may_name_its_columns(folder):
    path = folder / "features/f.npz"
    np.savez(path, id=["p"], values=[[2, 1]], columns=["B", "a"])
    assert feature_columns(path) == ("b", "a")
    assert read_stored_feature(path, ["p"]).tolist() == [[2, 1]]
    assert read_stored_feature(path, ["p"], ["a", "b"]).tolist() == [[1, 2]]
    with pytest.raises(InputError, match="no column 'c'"):
        read_stored_feature(path, ["p"], ["a", "c"])


def test_the_rows_of_an_npy_follow_images_csv(folder, caplog):
    (folder / "images.csv").write_text("id,tags\nb,\n\na,\nc,\n")
    np.save(folder / "features/f.npy", [[2], [1], [3]])
    assert load_feature(folder, "f", ["a", "b"]).values.tolist() == [[1], [2]]
    assert folder / "images.csv" in layout.feature_files(folder, ["f"])
    assert "f.npy holds no ids" in caplog.text
    np.save(folder / "features/f.npy", [[2], [1]])
    with pytest.raises(InputError, match=r"each of the 3 rows of images\.csv"):
        load_feature(folder, "f", ["a", "b"])


def test_any_other_file_is_named_once(folder, caplog):
    touch(folder, "features/vgg.mat", "features/.DS_Store", "features/a.jpg", "features/a.xmp")
    assert layout.stored_features(folder) == layout.stored_features(folder) == {}
    assert [message.split()[0] for message in caplog.messages] == [str(folder / "features/vgg.mat")]


def test_an_unknown_name_gets_the_nearest(folder):
    with pytest.raises(InputError, match="Did you mean 'colour_histogram'"):
        load_feature(folder, "color_histogram", ["a"])


def test_default_features_are_the_stored_ones_else_ours_else_none(folder):
    touch(folder, "cover.png", "images/._a.jpg")
    assert layout.default_features(folder) == {}
    touch(folder, "images/2024/a.JPG")
    assert layout.default_features(folder) == layout.DEFAULT_FEATURES
    touch(
        folder, "features/dino.npz", "features/correlogram.csv", "features/._dino.npz", "features/notes.txt"
    )
    assert layout.default_features(folder) == {"correlogram": "chi2", "dino": "rbf"}
    touch(folder, "features/dino.csv")
    with pytest.raises(InputError, match="both 'dino'"):
        layout.stored_features(folder)


def test_files_that_decide_a_collection(folder):
    touch(folder, "features/dino.npz", "images.zip", "GENERATED.json", "model/model.safetensors")
    assert layout.tag_files(folder) == [folder / "images.csv", folder / "GENERATED.json"]
    assert layout.feature_files(folder, ["dino"]) == [folder / "features/dino.npz"]
    files = layout.feature_files(folder, ["correlogram", f"hf:{folder}/model"])
    assert files == [folder / "images.zip", folder / "model/model.safetensors"]


def test_files_that_decide_a_plain_folder(tmp_path):
    touch(tmp_path, "a.jpg", "a.xmp", "notes.txt", ".trash/b.jpg")
    (tmp_path / "loop").symlink_to(tmp_path)
    assert layout.tag_files(tmp_path) == [tmp_path / "a.jpg", tmp_path / "a.xmp"]
    assert layout.feature_files(tmp_path, ["correlogram"]) == [tmp_path / "a.jpg"]
