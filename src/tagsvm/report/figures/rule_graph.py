"""Figure 6: the workflow's rules. `python -m devtools.rule_graph` lays them out."""

import json
from pathlib import Path

import numpy as np
from matplotlib.collections import PatchCollection, PathCollection, PolyCollection
from matplotlib.patches import FancyBboxPatch
from matplotlib.path import Path as Curve

from tagsvm.report.figures.canvas import MUTED, WIDTH, Drawing, canvas

LAYOUT = Path(__file__).with_name("rule_graph.json")  # named in full, so that the code's digest covers it
FONT_SIZE = 8.5
_POINTS = 72  # an inch


def rule_graph() -> Drawing:
    """The layout's lengths are in points."""
    layout = json.loads(LAYOUT.read_bytes())
    width, height = layout["size"]
    figure = canvas("The workflow's rules", "", height / _POINTS + 0.1)
    margin = (WIDTH * _POINTS - width) / 2
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-margin, width + margin), frameon=False, xticks=[], yticks=[])
    axes.set_ylim(-6, figure.get_figheight() * _POINTS - 6)
    curves = [
        Curve(arrow["curve"], [Curve.MOVETO, *[Curve.CURVE4] * (len(arrow["curve"]) - 1)])
        for arrow in layout["arrows"]
    ]
    axes.add_collection(PathCollection(curves, facecolor="none", edgecolor=MUTED, linewidth=0.7))
    heads = [np.array(arrow["head"]) for arrow in layout["arrows"]]
    axes.add_collection(PolyCollection(heads, color=MUTED, linewidth=0.5))
    boxes = []
    for rule, (x, y, across, up) in layout["boxes"].items():
        boxes.append(FancyBboxPatch((x - across / 2, y - up / 2), across, up, "round,pad=0,rounding_size=4"))
        axes.text(x, y, rule, ha="center", va="center_baseline", size=FONT_SIZE)
    axes.add_collection(PatchCollection(boxes, facecolor="#dcebf6", linewidth=0))
    caption = (
        "The pipeline, from snakemake --rulegraph. A study runs those rules that its settings call for. An "
        "arrow is left out where a longer path implies it."
    )
    return Drawing(figure, caption)
