"""Figure 6: the workflow's rules, laid out in layers."""

from collections.abc import Hashable
from graphlib import TopologicalSorter
from itertools import pairwise

import numpy as np
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from tagsvm.report.figures.sheet import MUTED, WIDTH, Drawing, sheet

BOX_WIDTH, BOX_HEIGHT, LAYER, PASSAGE, GAP = 1.52, 0.33, 0.58, 0.02, 0.16  # inches

_DATA, _METHOD, _RESULTS = "#eef0f3", "#dcebf6", "#fcf0d6"
_RULES = {
    "prepare_images": ("ids, tags and labels", _DATA),
    "prepare_features": ("visual features", _DATA),
    "stem_tags": ("cleaned, stemmed tags", _DATA),
    "build_corpus": ("texts to count words in", _DATA),
    "expand_terms": ("WordNet synonyms", _DATA),
    "check_*": ("input checksums", _DATA),
    "score_tags": ("relevance, equation 17", _METHOD),
    "fit_distributions": ("probabilities and threshold", _METHOD),
    "select": ("training sets and weights", _METHOD),
    "train": ("SVM, s-SVM and p-SVM", _METHOD),
    "evaluate": ("late fusion and AP", _METHOD),
    "rank_tags": ("AP of tags alone", _METHOD),
    "diagnose": ("fits and λ against labels", _METHOD),
    "cross_domain": ("another domain's detectors", _METHOD),
    "refined": ("the refined recipe", _METHOD),
    "write_*": ("tables, figures and report", _RESULTS),
}


def direct_needs(needs: dict[str, list[str]]) -> dict[str, list[str]]:
    """The transitive reduction, with each rule after those that it needs."""
    behind: dict[str, set[str]] = {}
    direct = {}
    for rule in TopologicalSorter(needs).static_order():
        further = {one for need in needs[rule] for one in behind[need]}
        direct[rule] = [need for need in needs[rule] if need not in further]
        behind[rule] = further | set(needs[rule])
    return direct


def _depths(needs: dict[str, list[str]]) -> dict[str, int]:
    """Each rule right under what it needs; one that needs nothing, right above its first user."""
    depth: dict[str, int] = {}
    for rule, earlier in needs.items():
        depth[rule] = max((depth[need] + 1 for need in earlier), default=0)
    for rule in (rule for rule, earlier in needs.items() if not earlier):
        depth[rule] = min((depth[user] - 1 for user in needs if rule in needs[user]), default=0)
    return depth


def _places(layers: list[list[Hashable]], links: list[tuple[Hashable, Hashable]]) -> dict[Hashable, float]:
    """Each node near the mean of its neighbours, and clear of the others in its layer."""
    x = {node: WIDTH * (index + 0.5) / len(layer) for layer in layers for index, node in enumerate(layer)}
    near = {node: [b if a == node else a for a, b in links if node in (a, b)] or [node] for node in x}
    for layer in [*layers, *reversed(layers)] * 12:
        wanted = {node: sum(x[other] for other in near[node]) / len(near[node]) for node in layer}
        layer.sort(key=wanted.__getitem__)
        widths = np.array([BOX_WIDTH if isinstance(node, str) else PASSAGE for node in layer]) + GAP
        packed = np.cumsum(widths) - widths / 2
        slack = np.array([wanted[node] for node in layer]) - packed
        shift = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
        shift = np.clip(shift, 0, max(0, WIDTH - widths.sum()))
        x.update(zip(layer, packed + shift, strict=True))
    off_centre = (min(x.values()) + max(x.values()) - WIDTH) / 2
    return {node: value - off_centre for node, value in x.items()}


def _arrow(stops: list[tuple[float, float]]) -> Path:
    """From under the first box, straight through the layers between, to the top of the last."""
    points, codes = [(stops[0][0], stops[0][1] - BOX_HEIGHT / 2)], [Path.MOVETO]
    for (x0, y0), (x1, y1) in pairwise(stops):
        middle = (y0 + y1) / 2
        points += [
            (x0, middle),
            (x1, middle + 0.03),
            (x1, y1 + BOX_HEIGHT / 2 + 0.05),
            (x1, y1 + BOX_HEIGHT / 2),
        ]
        codes += [*[Path.CURVE4] * 3, Path.LINETO]
        if (x1, y1) != stops[-1]:
            points[-1] = (x1, y1 - BOX_HEIGHT / 2)
    return Path(points, codes)


def rule_graph(needs: dict[str, list[str]], origin: str) -> Drawing:
    """`needs` gives, for every rule, the rules that it waits for."""
    needs = direct_needs(needs)
    depth = _depths(needs)
    # An arrow that skips layers gets a passage in each, so that it crosses no box.
    routes: list[list[Hashable]] = [
        [need, *((need, rule, level) for level in range(depth[need] + 1, depth[rule])), rule]
        for rule in needs
        for need in needs[rule]
    ]
    level = {node: depth[str(route[0])] + step for route in routes for step, node in enumerate(route)}
    layers = [[node for node in level if level[node] == index] for index in range(max(depth.values()) + 1)]
    x = _places(layers, [link for route in routes for link in pairwise(route)])
    at = {node: (x[node], (len(layers) - level[node] - 0.5) * LAYER) for node in x}

    figure = sheet("The rules of this study", origin, len(layers) * LAYER)
    inches = figure.dpi_scale_trans
    for route in routes:
        path = _arrow([at[node] for node in route])
        look: dict = {"arrowstyle": "-|>", "mutation_scale": 6, "color": MUTED, "linewidth": 0.7}
        figure.add_artist(FancyArrowPatch(path=path, transform=inches, **look))
    for rule in needs:
        (across, up), (gloss, colour) = at[rule], _RULES.get(rule, ("", _METHOD))
        corner = (across - BOX_WIDTH / 2, up - BOX_HEIGHT / 2)
        box: dict = {"boxstyle": "round,pad=0,rounding_size=0.05", "color": colour, "linewidth": 0}
        figure.add_artist(FancyBboxPatch(corner, BOX_WIDTH, BOX_HEIGHT, transform=inches, **box))
        figure.text(across, up + 0.025, rule, transform=inches, ha="center", size=8, weight="bold")
        figure.text(across, up - 0.11, gloss, transform=inches, ha="center", size=6.8)
    caption = (
        "The pipeline, as the rules that this study ran after any downloads. An arrow is left out where a "
        "longer path implies it."
    )
    return Drawing(figure, caption)
