"""Figures 7 and 8: the best-ranked images."""

import base64
import io
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox, TransformedBbox
from PIL import Image, ImageOps

from tagsvm.method.flags import UNTRAINABLE
from tagsvm.report.figures.photos import SIDE, Card
from tagsvm.report.figures.scores import choose
from tagsvm.report.figures.sheet import (
    BLUE,
    GREEN,
    MUTED,
    RED,
    WIDTH,
    Drawing,
    Subject,
    blank,
    drawable,
    sheet,
)
from tagsvm.report.names import KERNELS, METHODS, SELECTIONS, in_order
from tagsvm.study.entries import Entries, Entry

CARD, GAP, ROW = 0.82, 0.068, 1.26  # inches
TAG_LINES, TAG_LETTERS = 7, 17

Describe = Callable[[list[Any]], list[dict[str, Any]]]  # `photos.describe_rows`, given all but the rankings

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


def _drawing(subject: Subject, heading: str, gallery: list[dict[str, Any]], caption: str) -> Drawing:
    figure = sheet(heading, subject.origin, ROW * len(gallery))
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
        caption += " An id and tags stand in for a photo that is not at hand."
    return Drawing(figure, caption, gallery)


def ranked_by_tags(subject: Subject, entries: dict[str, Entry], describe: Describe) -> Drawing:
    """Figure 7."""
    if not (chosen := choose(entries, "posterior", ("castle", "cityscape", "dancing"), 3)):
        return blank(subject, "No concept could be scored.")
    gallery = describe(
        [(f"“{one}”", one, entries[one]["top_rows"], entries[one]["top_scores"]) for one in chosen]
    )
    caption = f"The pool images of {subject.name} that their tags rank highest, with their scores."
    return _drawing(subject, f"{subject.name}: ranked by tags", gallery, caption)


def ranked_by_detectors(
    subject: Subject, concepts: list[str], evaluation: Path, describe: Describe
) -> Drawing:
    """Figure 8."""
    with Entries(evaluation) as stored:
        selection = in_order(("uniform", *SELECTIONS), (label.partition("/")[0] for label in stored.keys))[0]
        entries = {concept: stored[f"{selection}/{concept}"] for concept in concepts}
    trained = {
        concept: entry
        for concept, entry in entries.items()
        if entry["top_rows"].size and UNTRAINABLE.isdisjoint(entry["records"][0]["flags"].split())
    }
    if not (chosen := choose(trained, "top_rows", ("tree",))):
        return blank(subject, "No detector has ranked a test image.")
    entry = trained[chosen[0]]
    rankings = zip(METHODS.values(), entry["top_rows"], entry["top_scores"], strict=True)
    gallery = describe([(method, chosen[0], rows, scores) for method, rows, scores in rankings])
    cell = entry["records"][0]
    caption = (
        f"The test images of {subject.name} that each detector of “{chosen[0]}” ranks highest, with their "
        f"scores. {SELECTIONS[selection]} selection, {KERNELS[cell['kernel']]} kernel, N = {cell['n']:,}."
    )
    return _drawing(subject, f"{subject.name}: detectors of “{chosen[0]}”", gallery, caption)
