"""MAPs side by side: as bars with their tests, and as lines over N or a sweep's grid."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tagsvm.report.comparisons import Comparison, Ranker
from tagsvm.report.figures.canvas import (
    BELOW,
    FAINT,
    INK,
    LETTER,
    MUTED,
    NO_AP,
    RIGHT,
    SKY,
    WIDTH,
    Drawing,
    blank,
    common_origin,
    drawable,
    key,
    method_colours,
    panels,
)
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import KERNELS, in_order
from tagsvm.report.records import by_dataset, name_of, where

_DASHES = {"linear": "--", "nonlinear": "-"}
_ACROSS = 3
_TICKS = 12  # as many as a narrow panel holds


def _bars(axes: Axes, rankers: list[Ranker], names: list[str]) -> None:
    places = np.arange(len(rankers))
    maps = np.array([one.map for one in rankers])
    # The interval of the gain, moved to start from the reference's MAP.
    low, high = maps[0] + np.array([(one.gain.low, one.gain.high) for one in rankers]).T
    axes.barh(places, maps, 0.68, color=[FAINT, *[SKY] * (len(rankers) - 1)])
    axes.hlines(places, low, high, color=INK, linewidth=1.1)
    axes.axvline(maps[0], color=MUTED, linestyle=":", linewidth=0.9)
    for place, value in enumerate(maps):
        if not math.isnan(value):
            axes.text(1, place, f"{value:.3f}", transform=axes.get_yaxis_transform(), ha="right", va="center")
    axes.set_yticks(places, names)
    axes.tick_params("y", length=0)
    axes.set(xlim=(0, 1.14 * np.nanmax([*maps, *high])), ylim=(len(rankers) - 0.4, -0.6), xlabel="MAP")


def compared(heading: str, comparisons: list[Comparison]) -> Drawing:
    """A panel for each comparison."""
    comparisons = [one for one in comparisons if not math.isnan(one.rankers[0].map)]
    if not comparisons:
        return blank("There is no MAP to compare.")
    names = [[drawable(ranker.label, 36) for ranker in one.rankers] for one in comparisons]
    left = 0.25 + LETTER * max(len(name) for own in names for name in own)
    figure, grid = panels(
        heading,
        common_origin(one.origin for one in comparisons),
        [0.1 + 0.21 * len(one.rankers) for one in comparisons],
        left=left,
    )
    for axes, comparison, own in zip(grid.flat, comparisons, names, strict=True):
        _bars(axes, comparison.rankers, own)
        # A title may be long, so it starts above the names.
        axes.set_title(drawable(comparison.title, 104), x=(0.08 - left) / (WIDTH - left - RIGHT))
    caption = (
        f"{heading}. A black line is the 95% interval of the paired difference from the first bar: one that "
        "misses the dotted line is significant before any correction."
    )
    return Drawing(figure, caption)


def _lines(axes: Axes, ap: pd.DataFrame, column: str, ticks: dict[Any, str], colours: dict[str, str]) -> None:
    maps = ap.groupby([column, "kernel", "method"])["ap"].mean().unstack(["kernel", "method"])
    for (kernel, method), values in maps.reindex(list(ticks)).items():
        axes.plot(values.to_numpy(), _DASHES[kernel], color=colours[method], marker="o", markersize=3.5)


def map_lines(
    heading: str, ap: pd.DataFrame, column: str, ticks: dict[Any, str], axis: str, labels: Labels
) -> Drawing:
    """MAP over the values of a column, for which `ticks` has the texts. A panel shows one selection."""
    if (ap := ap[ap["ap"].notna()]).empty:
        return blank(NO_AP)
    selections = labelled(labels.selections, ap["selection"])
    across = min(len(selections), _ACROSS if len(ticks) <= _TICKS else 1)
    ticks = {value: drawable(text, 36) for value, text in ticks.items()}
    tick_width = LETTER * max(map(len, ticks.values()))
    upright = tick_width * len(ticks) > 0.7 * WIDTH / across
    down = math.ceil(len(selections) / across)
    datasets = by_dataset(ap)
    colours = method_colours(labels)
    legend = [
        *(key(label, colours[method]) for method, label in labelled(labels.methods, ap["method"]).items()),
        *(key(KERNELS[one], INK, linestyle=_DASHES[one]) for one in in_order(KERNELS, ap["kernel"])),
    ]
    origin = common_origin(ap["origin"])
    heights = [1.7] * down * len(datasets)
    below = BELOW + upright * tick_width
    figure, grid = panels(heading, origin, heights, across, legend, left=0.9, below=below, sharey="row")
    for own, rows in zip(datasets.values(), np.split(grid, len(datasets)), strict=True):
        own_ticks = {value: ticks[value] for value in in_order(ticks, own[column])}
        for axes, (selection, label) in zip(rows.flat, selections.items(), strict=False):
            _lines(axes, where(own, selection=selection), column, own_ticks, colours)
            axes.set_xticks(range(len(own_ticks)), list(own_ticks.values()), rotation=90 * upright)
            axes.set(title=drawable(label, 30), xlabel=drawable(axis, 32), xlim=(-0.3, len(own_ticks) - 0.7))
        for row in rows:
            row[0].set_ylabel(f"MAP on\n{drawable(name_of(own), 28)}")
    for axes in grid.flat:
        axes.set_visible(axes.has_data())
    return Drawing(figure, f"{heading}, averaged over any seeds.")


def map_by_n(ap: pd.DataFrame, labels: Labels) -> Drawing:
    """For the data sets that have several N."""
    several = ap[ap.groupby("dataset")["n"].transform("nunique") > 1]
    return map_lines(
        "MAP against N", several, "n", {n: f"{n:,}" for n in sorted(set(several["n"]))}, "N", labels
    )
