import json
import shutil
import subprocess
import zipfile

import numpy as np
import pytest

from devtools.rehearsal.features import format_rows
from devtools.rehearsal.rar import write_rar
from devtools.rehearsal.write import write_rehearsal
from tagsvm.data.official.readers import read_images
from tagsvm.errors import InputError
from tests.official.miniature import features_of


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    write_rehearsal(folder := tmp_path_factory.mktemp("data") / "raw")
    return folder


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize(
    ("dataset", "concept", "tests"), [("nuswide", "coral", 400), ("mirflickr", "dog", 250)]
)
def test_labels_tags_and_features_belong_to_the_same_rows(raw, dataset, concept, tests):
    images = read_images(raw.parent, dataset)
    assert (images.origin, len(images.ids), images.is_test.sum()) == ("generated", 1000, tests)
    shown, tagged = images.labels.holding([concept]), images.tags.holding([concept])
    assert 2 * shown[images.is_labelled].mean() < shown[tagged & images.is_labelled].mean() < 0.95
    x = np.hstack(list(features_of(raw.parent, dataset, 1000)[0].values()))[images.is_labelled]
    shown = shown[images.is_labelled]
    gaps = [np.linalg.norm(x[np.roll(shown, shift)].mean(axis=0) - x.mean(axis=0)) for shift in range(-5, 6)]
    assert np.argmax(gaps) == 5


def test_nuswide_has_its_quirks(raw):
    text = members(raw / "nuswide/NUS_WID_Tags.zip")["All_Tags.txt"].decode()
    rows = [row.split() for row in text.split("\n")[:-1]]
    assert len(text.splitlines()) > len(rows) == 1000 == len({row[0] for row in rows}) + 6
    assert min(map(len, rows)) == 1 and max(int(row[0]) for row in rows) > 2**31
    labels = members(raw / "nuswide/Groundtruth.zip")
    assert sum(content.count(b"-1130179") for content in labels.values()) == 1
    lines = labels["AllLabels/Labels_coral.txt"].split()
    in_test = [line for row, line in enumerate(lines, 1) if row % 5 in (0, 2)]
    assert labels["TrainTestLabels/Labels_coral_Test.txt"].split() == in_test
    features = features_of(raw.parent, "nuswide", 1000)[0]
    assert {name: x.shape[1] for name, x in features.items()} == {
        "CH": 64,
        "CORR": 144,
        "EDH": 73,
        "WT": 128,
        "CM55": 225,
    }
    for x in features.values():
        assert x.max() > 16 and (x < 0).mean() > 0.5
        assert np.median(x.std(axis=0)) == pytest.approx(1 / 3, abs=0.03)


def test_mirflickr_has_its_quirks(raw):
    tags = members(raw / "mirflickr/tags.zip")
    numbers = [int(name[len("tags/0/") : -4]) for name in tags if name.endswith(".txt")]
    assert numbers != sorted(numbers) == list(range(1000))
    assert "tags/.DS_Store" in tags and any(not tags[f"tags/0/{number}.txt"] for number in numbers)
    files = members(raw / "mirflickr/mirflickr25k_annotations_v080.zip")
    assert set(files["dog.txt"].split()) > set(files["dog_r1.txt"].split())
    positives = sum(len(content.split()) for name, content in files.items() if "_r1" in name)
    assert json.loads(files["GENERATED.json"])["positives"] == positives


def test_a_second_run_writes_the_same_bytes(raw, tmp_path):
    shutil.copytree(raw, tmp_path / "raw")
    write_rehearsal(tmp_path / "raw")
    assert [path.read_bytes() for path in sorted(tmp_path.glob("raw/*/*"))] == [
        path.read_bytes() for path in sorted(raw.glob("*/*"))
    ]


def test_real_archives_are_never_replaced(raw, tmp_path):
    shutil.copytree(raw, tmp_path / "raw")
    (tmp_path / "raw/mirflickr/tags.zip").write_bytes(b"real")
    with pytest.raises(InputError, match="not a generated archive"):
        write_rehearsal(tmp_path / "raw")
    assert (tmp_path / "raw/mirflickr/tags.zip").read_bytes() == b"real"
    assert len(list(tmp_path.glob("raw/*/*"))) == 8


def test_numbers_are_written_as_printf_would():
    values = np.random.default_rng(0).normal(0, [0.001, 0.3, 20], (200, 3))
    assert format_rows(values, b" ") == ["".join(f"{value:f} " for value in row).encode() for row in values]


@pytest.mark.parametrize("command", [["bsdtar", "-xf"], ["unar", "-q", "-D"]])
def test_unpackers_read_the_rar(tmp_path, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    write_rar(tmp_path / "a.rar", [("empty", b""), ("folder/pieces.dat", iter([b"1 ", b"2"]))])
    subprocess.run([*command, "a.rar"], cwd=tmp_path, check=True)
    assert [(tmp_path / name).read_bytes() for name in ("empty", "folder/pieces.dat")] == [b"", b"1 2"]
