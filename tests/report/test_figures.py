import base64
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from devtools import rule_graph
from tagsvm.report.figures import canvas, gains, galleries, maps, photos, scores
from tagsvm.report.figures.rule_graph import LAYOUT
from tagsvm.report.names import GENERATED
from tagsvm.report.outputs import CAPTIONS, figure_names
from tagsvm.study.digests import code_files, step_file
from tests.report import made_up, reports
from tests.report.made_up import ADDED, AWKWARD, LABELS

pytestmark = pytest.mark.filterwarnings("error:::tagsvm.report", "error:::matplotlib")


@pytest.fixture(autouse=True)
def styled():
    with canvas.style():
        yield


def test_a_missing_or_broken_photo_gives_way_to_its_tags(tmp_path):
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (600, 300), "blue").save(tmp_path / "photos/11.png")
    (tmp_path / "photos/22.jpg").write_text("not a photo")
    examples = made_up.examples(tmp_path, made_up.diagnostics())
    examples = replace(examples, pictures=photos.from_collection(tmp_path / "photos"))
    (line,) = photos.describe(examples, [photos.Ranking("row", "c0", [0, 1, 4], [3, 2, 1])])
    found = [(card["id"], card["relevant"], bool(card["photo"]), card["link"]) for card in line["cards"]]
    assert found == [("11", True, True, None), ("22", True, False, None), ("55", False, False, None)]
    assert Image.open(io.BytesIO(base64.b64decode(line["cards"][0]["photo"]))).size == (200, 100)


@pytest.mark.parametrize("dataset", ["mirflickr", "mirflickr25k"])
def test_photos_come_from_the_official_zip(tmp_path, dataset):
    thumbnails = photos.from_official(tmp_path, dataset)
    assert thumbnails(["im1"]) == {}
    (folder := tmp_path / "raw" / dataset).mkdir(parents=True)
    with zipfile.ZipFile(folder / "mirflickr25k.zip", "w") as archive:
        for number in (1, 2):
            with archive.open(f"mirflickr/im{number}.jpg", "w") as member:
                Image.new("RGB", (400, 200 * number)).save(member, "JPEG")
    found = thumbnails(["im2", "im1"])
    assert [Image.open(io.BytesIO(found[image])).size for image in ("im1", "im2")] == [(200, 100), (200, 200)]
    assert list(thumbnails(["im30000", "im1"])) == ["im1"]


@pytest.mark.parametrize("origin", ["official", "generated"])
def test_cards_lead_with_the_concepts_words_and_link_to_real_photos_only(tmp_path, origin):
    examples = made_up.examples(tmp_path, made_up.diagnostics(dataset="nuswide", origin=origin, concepts=1))
    figure = galleries.ranked_by_tags(examples).figure
    figure.savefig(tmp_path / "figure.pdf")
    texts = [line for text in figure.texts for line in text.get_text().splitlines()]
    assert texts[texts.index("11") + 1] == "seas"
    assert {*AWKWARD[:3], "$x^$", "✓ 2.000"} <= set(texts)
    assert (GENERATED in texts) == (origin == "generated")
    assert (b"flickr.com/photo.gne?id=11" in (tmp_path / "figure.pdf").read_bytes()) == (origin == "official")


def test_a_character_that_no_font_has_is_spelt_out():
    assert canvas.drawable("é\U00013000\n") == "é[U+13000] "


def test_the_papers_concepts_come_first_if_they_can_be_drawn_then_the_best_tagged(tmp_path):
    concepts = made_up.diagnostics(concepts=4).assign(
        concept=["a", "beach", "b", "cars"], matches=[1, 9, 5, 0]
    )
    examples = made_up.examples(tmp_path, concepts)
    assert examples.choose(["beach", "cars"], lambda concept: concept != "beach", 2) == ["cars", "b"]


@pytest.mark.parametrize("gamma_shape", [0.3, 2])
def test_figure_3_shows_each_peak_and_its_legend_covers_nothing(tmp_path, gamma_shape):
    examples = made_up.examples(tmp_path, made_up.diagnostics(), gamma_shape=gamma_shape)
    figure = scores.distributions(examples).figure
    figure.draw_without_rendering()
    for axes in figure.axes:
        assert axes.lines[0].get_ydata().max() < axes.get_ylim()[1]
        assert not figure.legends[0].get_window_extent().overlaps(axes.get_tightbbox())


def test_figure_4_marks_both_odds_where_they_are_equal(tmp_path):
    concepts = made_up.diagnostics().assign(lambda_b=10, threshold_b=1)
    figure = scores.threshold_against_odds(made_up.examples(tmp_path, concepts)).figure
    texts = [text.get_text() for text in figure.legends[0].texts]
    assert texts == ["threshold", "λ by true labels: 10.0", "λ by tags: 10.0"]
    assert [line.get_xydata().tolist() for line in figure.axes[0].lines[1:]] == [[[10, 1]]] * 2


def test_figure_9_counts_each_concept_once_and_no_change_as_no_gain():
    ap = made_up.aps(n=[100], concepts=4, selection=["gaussian"], kernel=["linear"])
    ap["ap"] = np.where(ap["method"] == "svm", 0.1, ap["concept"].map({"c0": 0.05, "c1": 0.1}).fillna(1.0))
    for bars in gains.gain_histograms(ap, LABELS).figure.axes[0].containers:
        assert [(bar.get_x() > 0, bar.get_height()) for bar in bars] == [(False, 2), (True, 2)]


def test_map_is_drawn_against_n():
    ap = made_up.aps(lambda row: row["n"] / 1000, n=[400, 100, 200], selection=["uniform"])
    [axes] = maps.map_by_n(ap, LABELS).figure.axes
    assert [text.get_text() for text in axes.get_xticklabels()] == ["100", "200", "400"]
    assert [list(line.get_ydata()) for line in axes.lines] == [pytest.approx([0.1, 0.2, 0.4])] * 6


def test_any_number_of_added_methods_get_a_colour_and_a_place(tmp_path):
    labels = made_up.labels(ADDED)
    grid = {"method": list(labels.methods), "selection": [*made_up.SELECTIONS, "mine0"]}
    ap = made_up.aps(concepts=2, **grid)
    examples = made_up.examples(tmp_path, made_up.diagnostics(concepts=2), *grid.values())
    assert len(set(canvas.method_colours(labels).values())) == len(labels.methods)
    for figure, *_ in (
        scores.weights(examples, labels),
        gains.gain_histograms(ap, labels),
        gains.controls(ap, made_up.controls(concepts=2, **grid), labels),
        maps.map_by_n(ap, labels),
    ):
        assert set(ADDED.values()) <= {text.get_text() for text in figure.legends[0].texts}
        inside = figure.get_tightbbox()
        assert figure.bbox_inches.count_contains(inside.corners()) == 4
    lines = galleries.ranked_by_detectors(examples, ap, labels).gallery
    assert [line["label"] for line in lines] == [label.text for label in labels.methods.values()]


def test_every_figure_is_written_with_a_caption(papers_files):
    figures = json.loads(papers_files[CAPTIONS])["figures"]
    assert [figure["name"] for figure in figures] == figure_names(reports.EVERYTHING)
    for figure in figures:
        assert not figure["caption"].startswith("Not drawn")
        assert papers_files[f"figures/{figure['name']}.pdf"].startswith(b"%PDF")
        picture = Image.open(io.BytesIO(papers_files[f"figures/{figure['name']}.png"]))
        assert np.asarray(picture.convert("L")).std() > 10


def test_an_arrow_that_a_path_implies_is_dropped():
    assert rule_graph.direct({("a", "b"), ("b", "c"), ("a", "c")}) == {("a", "b"), ("b", "c")}


def test_a_new_layout_of_the_rules_is_drawn_again():
    assert LAYOUT in code_files(step_file("figures:run"))


def test_figure_6_is_the_workflows_rule_graph():
    drawn = {(arrow["from"], arrow["to"]) for arrow in json.loads(LAYOUT.read_bytes())["arrows"]}
    assert drawn == rule_graph.direct(rule_graph.workflow_arrows()), "run python -m devtools.rule_graph"
