import base64
import csv
import io
import zipfile
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest
from PIL import Image

import tagsvm
from tagsvm.data.spreadsheet import as_text, write_csv

ODD_NAME = '=1+1 "><b>&é.jpg'


@pytest.mark.parametrize("cell", ["=1+1", "@x", "-a", "+a", "-1+1", " =1", "＝1", "-"])
def test_formulas_become_text(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-1.5", "+2", "-1e-05", "-.5", "007", "a=b", "a; b", ""])
def test_numbers_and_plain_text_stay(cell):
    assert as_text(cell) == cell


@pytest.mark.parametrize("separator", ",;\t")
def test_no_reader_meets_a_formula(separator):
    write_csv(table := io.StringIO(), ["=a", "b"], [["x;=1\t=2\r=3", -0.5], ['y;"=4', None]])
    rows = list(csv.reader(io.StringIO(table.getvalue(), newline=""), delimiter=separator))
    assert not [cell for row in rows for cell in row if cell.startswith("=")]
    assert ",-0.5\n" in table.getvalue()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(Path(path).read_text("utf-8"))
        self.images = [attributes for tag, attributes in self.elements if tag == "img"]

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


def test_the_gallery_embeds_the_best_photos_and_names_stay_text(run, demo, tmp_path):
    detector = replace(tagsvm.train(demo, "sun", features="colour_moments"), terms=["<script>sun"])
    detector.save("sun.h5")
    with zipfile.ZipFile(demo / "images.zip") as archive:
        archive.extractall("mine", archive.namelist()[:4])
    (tmp_path / "mine/demo00000.jpg").rename(tmp_path / "mine" / ODD_NAME)

    ids = [row["id"] for row in run("search", "sun.h5", "mine", "--html", "best.html").rows]
    page = Page("best.html")
    assert f"'{ODD_NAME}" in ids
    assert [image["alt"] for image in page.images] == [name.lstrip("'") for name in ids]
    assert "<script>sun" in page.text
    assert ODD_NAME in page.text
    assert [tag for tag, _ in page.elements if tag in ("script", "link")] == ["script"]  # the page's own
    for image in page.images:
        Image.open(io.BytesIO(base64.b64decode(image["src"].removeprefix("data:image/jpeg;base64,")))).load()

    assert len(tagsvm.search(detector, demo, html="best.html").ids) == 300
    assert len(Page("best.html").images) == 100
    tagsvm.search(detector, demo, html="best.html", top=120)
    assert len(Page("best.html").images) == 120


def test_a_gallery_replaces_nothing_else_and_needs_pictures(run, copy, tmp_path):
    tagsvm.train(copy, "sun").save("sun.h5")
    (tmp_path / "index.html").write_text("<p>Mine")
    run("search", "sun.h5", copy, "--html", "index.html").refused("is not a tagsvm gallery")
    assert (tmp_path / "index.html").read_text() == "<p>Mine"
    run("search", "sun.h5", copy, "--top", 0).refused("top is 0")

    with zipfile.ZipFile(copy / "images.zip", "w") as archive:
        archive.writestr("demo00000.jpg", b"damaged")
    assert len(run("search", "sun.h5", copy, "--top", 3, "--html", "best.html").rows) == 3
    assert Page("best.html").text.count("No picture") == 3
    (copy / "images.zip").unlink()
    run("search", "sun.h5", copy, "--html", "best.html").refused("no pictures for a gallery")
