import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from tagsvm.data.imageset import ImageSet, write_images
from tagsvm.method.wordsets import WordSets
from tagsvm.report.figures import sheet
from tagsvm.report.figures.gains import gain_histograms
from tagsvm.report.figures.galleries import ranked_by_tags
from tagsvm.report.figures.photos import describe_rows
from tagsvm.report.figures.rule_graph import direct_needs, rule_graph
from tagsvm.report.figures.scores import choose
from tagsvm.report.names import GENERATED
from tests.report import made_up
from tests.report.conftest import AWKWARD

SUBJECT = sheet.Subject("mine", "collection")


def three_images(folder, origin="collection"):
    tags, labels = WordSets.from_lists([AWKWARD, [], ["cat"]]), WordSets.from_lists([["dog"], [], []])
    images = ImageSet(["11", "22", "33"], tags, np.zeros(3, bool), labels, np.arange(3) < 2, origin)
    write_images(folder / "images.h5", images)
    return folder / "images.h5"


def test_a_missing_or_broken_photo_gives_way_to_its_tags(tmp_path):
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (600, 300), "blue").save(tmp_path / "photos/11.png")
    (tmp_path / "photos/22.jpg").write_text("not a photo")
    source = ["pictures", str(tmp_path / "photos")]
    (line,) = describe_rows(three_images(tmp_path), "mine", source, [("row", "dog", [0, 1, 2], [3, 2, 1])])
    found = [(card["id"], card["relevant"], bool(card["photo"]), card["link"]) for card in line["cards"]]
    assert found == [("11", True, True, None), ("22", False, False, None), ("33", None, False, None)]
    assert Image.open(io.BytesIO(base64.b64decode(line["cards"][0]["photo"]))).size == (200, 100)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("origin", ["official", "generated"])
def test_cards_show_tags_as_text_and_link_to_real_photos_only(tmp_path, origin):
    images, entry = three_images(tmp_path, origin), {"posterior": 1, "top_rows": [0], "top_scores": [0.5]}
    with sheet.style():
        figure = ranked_by_tags(
            sheet.Subject("NUS-WIDE", origin),
            {"dog": entry},
            lambda rows: describe_rows(images, "nuswide", None, rows),
        ).figure
        figure.savefig(tmp_path / "figure.pdf")
    texts = [line for text in figure.texts for line in text.get_text().splitlines()]
    assert {"<script>", "=1+1", "50%_off", "$x^$", "✓ 0.500"} <= set(texts)
    assert (GENERATED in texts) == (origin == "generated")
    assert (b"flickr.com/photo.gne?id=11" in (tmp_path / "figure.pdf").read_bytes()) == (origin == "official")


def test_a_character_that_no_font_has_is_spelt_out():
    assert sheet.drawable("é\U00013000\n") == "é[U+13000] "


def test_the_papers_concepts_come_first_if_they_can_be_drawn():
    entries = {"a": {"curve": 1}, "beach": {}, "b": {"curve": 1}, "cars": {"curve": 1}}
    assert choose(entries, "curve", ("beach", "cars"), 2) == ["cars", "a"]


def test_figure_9_counts_each_concept_once_and_no_change_as_no_gain():
    ap = made_up.aps(n=[100], concepts=4, selection=["gaussian"], kernel=["linear"])
    ap["ap"] = np.where(ap["method"] == "svm", 0.1, ap["concept"].map({"c0": 0.05, "c1": 0.1}).fillna(1.0))
    for bars in gain_histograms(SUBJECT, ap).figure.axes[0].containers:
        assert [(bar.get_x() > 0, bar.get_height()) for bar in bars] == [(False, 2), (True, 2)]


def test_the_rule_graph_drops_implied_arrows_and_overlaps_no_boxes(awkward_study):
    assert direct_needs({"c": ["a", "b"], "b": ["a"], "a": []}) == {"a": [], "b": ["a"], "c": ["b"]}
    (job,) = (job for job in awkward_study[2].jobs.values() if job.rule == "write_figures")
    rules = job.params["rules"] | {"expand_terms": [], "build_corpus": []}
    rules["score_tags"] = [*rules["score_tags"], "expand_terms"]
    figure = rule_graph(rules, "collection").figure
    boxes = [artist.get_window_extent() for artist in figure.artists if hasattr(artist, "get_boxstyle")]
    assert len(boxes) == len(rules)
    assert all(
        box.count_overlaps(boxes) == 1 and figure.bbox.count_contains(box.corners()) == 4 for box in boxes
    )


def test_every_figure_is_written_with_a_caption(awkward_study):
    folder = awkward_study[0] / "results/figures"
    figures = json.loads((folder / "captions.json").read_bytes())["figures"]
    assert [figure["number"] for figure in figures] == list(range(2, 10))
    for figure in figures:
        assert not figure["caption"].startswith("Not drawn")
        assert (folder / f"figure{figure['number']}.pdf").read_bytes().startswith(b"%PDF")
        assert np.asarray(Image.open(folder / f"figure{figure['number']}.png").convert("L")).std() > 10
