"""Figures 7 and 8: the best-ranked images."""

import base64
import io
import unicodedata

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox, TransformedBbox
from PIL import Image, ImageOps

from tagsvm.method.flags import UNTRAINABLE
from tagsvm.report.figures.canvas import BLUE, GREEN, MUTED, RED, WIDTH, Drawing, blank, canvas, drawable
from tagsvm.report.figures.examples import Examples
from tagsvm.report.figures.photos import SIDE, Card, Ranking, describe
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import KERNELS, in_order
from tagsvm.report.records import where

PAPERS_CONCEPTS = ("castle", "cityscape", "dancing")  # of Figure 7

CARD = 0.82  # inches
GAP = 0.068
ROW = 1.26
TAG_LINES = 7
TAG_LETTERS = 17

_MARKS = {True: ("✓ ", GREEN), False: ("✗ ", RED), None: ("", MUTED)}


def _short(text: str) -> str:
    wide = any(unicodedata.east_asian_width(char) in "WF" for char in text)
    return drawable(text, TAG_LETTERS // 2 if wide else TAG_LETTERS)


def _draw_card(figure: Figure, card: Card, left: float, bottom: float) -> None:
    inches = figure.dpi_scale_trans
    if card["photo"]:
        square = ImageOps.fit(Image.open(io.BytesIO(base64.b64decode(card["photo"]))), (SIDE, SIDE))
        image = BboxImage(TransformedBbox(Bbox.from_bounds(left, bottom, CARD, CARD), inches))
        image.set_data(np.asarray(square))
        figure.add_artist(image)
    else:
        figure.add_artist(
            Rectangle((left, bottom), CARD, CARD, transform=inches, color="#f1f3f5", linewidth=0)
        )
        tags = [_short(tag) for tag in card["tags"]] or ["(no tags)"]
        if len(tags) > TAG_LINES:
            tags[TAG_LINES - 1 :] = [f"and {len(tags) - TAG_LINES + 1} more"]
        text: dict = {"x": left + 0.04, "transform": inches, "size": 5.5, "va": "top"}
        colour = BLUE if card["link"] else MUTED
        figure.text(y=bottom + CARD - 0.04, s=_short(card["id"]), color=colour, url=card["link"], **text)
        figure.text(y=bottom + CARD - 0.15, s="\n".join(tags), linespacing=1.15, **text)
    mark, colour = _MARKS[card["relevant"]]
    score = f"{mark}{card['score']:.3f}".replace("-", "−")
    figure.text(left + CARD / 2, bottom - 0.13, score, transform=inches, ha="center", size=7.5, color=colour)


def _drawing(examples: Examples, heading: str, rankings: list[Ranking], caption: str) -> Drawing:
    gallery = describe(examples, rankings)
    figure = canvas(f"{examples.name}: {heading}", examples.origin, ROW * len(gallery))
    margin = (WIDTH - 8 * CARD - 7 * GAP) / 2
    for index, line in enumerate(reversed(gallery)):
        bottom = index * ROW + 0.24
        figure.text(margin, bottom + CARD + 0.06, drawable(line["label"]), transform=figure.dpi_scale_trans)
        for place, card in enumerate(line["cards"]):
            _draw_card(figure, card, margin + place * (CARD + GAP), bottom)
    cards = [card for line in gallery for card in line["cards"]]
    if any(card["relevant"] is not None for card in cards):
        caption += " ✓ and ✗ give the true label."
    if not all(card["photo"] for card in cards):
        caption += " Where a photo is not shown, its id and tags stand in, the concept's own words first."
    return Drawing(figure, caption, gallery)


def ranked_by_tags(examples: Examples) -> Drawing:
    """Figure 7."""
    entries = examples.entries
    if not (chosen := examples.choose(PAPERS_CONCEPTS, lambda one: "posterior" in entries[one], 3)):
        return blank("No concept could be scored.")
    rankings = [
        Ranking(f"“{one}”", one, entries[one]["top_rows"], entries[one]["top_scores"]) for one in chosen
    ]
    caption = f"The pool images of {examples.name} that their tags rank highest, with their scores."
    return _drawing(examples, "ranked by tags", rankings, caption)


def ranked_by_detectors(examples: Examples, ap: pd.DataFrame, labels: Labels) -> Drawing:
    """Figure 8."""
    selection = in_order(["uniform", *labels.selections], examples.rankings)[0]
    ranked = examples.rankings[selection]
    own = where(ap, dataset=examples.dataset, selection=selection)
    kernel = in_order(KERNELS, own["kernel"])[-1]
    n = own["n"].min()
    flags = where(own, n=n, kernel=kernel, seed=own["seed"].iloc[0]).groupby("concept")["flags"].first()

    def is_ranked(concept: str) -> bool:
        return UNTRAINABLE.isdisjoint(flags[concept].split()) and len(ranked[concept]["svm"][0]) > 0

    if not (chosen := examples.choose(["tree"], is_ranked)):
        return blank("No detector has ranked a test image.")
    [concept] = chosen
    methods = labelled(labels.methods, ranked[concept])
    rankings = [Ranking(label, concept, *ranked[concept][method]) for method, label in methods.items()]
    caption = (
        f"The test images of {examples.name} that each detector of “{concept}” ranks highest, with their "
        f"scores. {labels.selections[selection].text} selection, {KERNELS[kernel]} kernel, N = {n:,}."
    )
    return _drawing(examples, f"detectors of “{concept}”", rankings, caption)
