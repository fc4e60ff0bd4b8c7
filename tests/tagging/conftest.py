import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.tool.conftest import run  # noqa: F401

COLOURS = {"dog": (190, 70, 60), "Smith, John": (60, 180, 70), "sea": (50, 80, 200), "wall": (130, 130, 130)}
FEATURES = ("--features", "colour_moments")
PLANTED = "wall-00.jpg"
PACKET = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4">'
    "<dc:subject><rdf:Bag>{}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"
)


def packet(keywords):
    return PACKET.format("".join(f"<rdf:li>{keyword}</rdf:li>" for keyword in keywords))


def photo_name(subject, number):
    return f"{subject.partition(',')[0]}-{number:02}.jpg"


def lacking(*subjects):
    return {(photo_name(subject, number), subject) for subject in subjects for number in range(20, 30)}


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    """Thirty photos of each subject, of which the last ten lack its keyword and the last five have none.

    `Nikon` says nothing of the pixels, `2019` happens to, and one wall is called a dog.
    """
    folder = tmp_path_factory.mktemp("library")
    rng = np.random.default_rng(0)
    for subject, colour in COLOURS.items():
        for number in range(30):
            name = photo_name(subject, number)
            keywords = ["Nikon" if rng.random() < 0.5 else "Leica"] * (number < 25)
            keywords += [subject if (subject, number) != ("dog", 1) else "Dogs"] * (number < 20)
            keywords += ["2019"] * (subject == "sea" and number < 15) + ["dog"] * (name == PLANTED)
            pixels = rng.normal(colour, 45, (5, 5, 3)).clip(0, 255).astype("u1")
            Image.fromarray(pixels).resize((80, 60)).save(folder / name, xmp=packet(keywords).encode())
    (folder / "dog-20.jpg.xmp").write_text(packet(["Nikon"]))
    return folder


@pytest.fixture
def library(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "photos")


@pytest.fixture(autouse=True)
def downloads(monkeypatch, tmp_path, tmp_path_factory):
    """The Downloads folder of an empty home. The tests share one cache."""
    monkeypatch.setenv("TAGSVM_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "XDG_DOWNLOAD_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Downloads").mkdir()
    return tmp_path / "Downloads"


def save_decisions(path, library, decisions, time="2030-01-01T00:00:00.000Z"):
    entries = [
        {"library": str(library), "id": image_id, "keyword": keyword, "accepted": accepted, "time": time}
        for (image_id, keyword), accepted in decisions.items()
    ]
    path.write_text(json.dumps({"tagsvm_kind": "decisions", "format_version": 1, "decisions": entries}))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def exiftool():
    """Every XMP field of a folder's sidecars, with lists as lists."""
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not on PATH")

    def read(folder):
        paths = sorted(folder.glob("[!.]*.xmp"))
        printed = subprocess.check_output(
            ["exiftool", "-json", "-struct", "-XMP:all", "-Warning", "-Error", *paths]
        )
        found = zip(paths, json.loads(printed), strict=True)
        return {path.stem: {k: v for k, v in fields.items() if k != "SourceFile"} for path, fields in found}

    return read
