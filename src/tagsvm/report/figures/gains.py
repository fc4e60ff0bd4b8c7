"""Figure 9, and the gains beside their controls."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tagsvm.method.evaluation import percent_gains
from tagsvm.report import measures
from tagsvm.report.figures.canvas import (
    FAINT,
    INK,
    LETTER,
    MUTED,
    NO_AP,
    Drawing,
    blank,
    common_origin,
    drawable,
    key,
    method_colours,
    panels,
)
from tagsvm.report.labels import Labels, built_in, labelled
from tagsvm.report.names import KERNELS, LOWER_COSTS, in_order
from tagsvm.report.records import by_dataset, name_of, where, with_controls

BINS = 14
_COST_MARKERS = dict(zip(LOWER_COSTS, "x+", strict=True))


def _histograms(axes: Axes, gains: pd.DataFrame, edges: np.ndarray, colours: dict[str, str]) -> None:
    step = edges[1] - edges[0]
    width = 0.88 * step / len(gains.columns)
    for index, (method, values) in enumerate(gains.items()):
        # Bins are closed on the right, so that no change is not counted as a gain.
        counts = np.bincount(np.searchsorted(edges, values) - 1, minlength=len(edges) - 1)
        starts = edges[:-1] + 0.06 * step + index * width
        axes.bar(starts[counts > 0], counts[counts > 0], width, align="edge", color=colours[method])
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_xlim(edges[0], edges[-1])
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))


def gain_histograms(ap: pd.DataFrame, labels: Labels) -> Drawing:
    """Figure 9: a row for each data set at its largest N, and a column for each kernel."""
    ap = ap[ap["ap"].notna()]
    if not (weightings := labels.weightings(ap["method"])):
        return blank(NO_AP)
    datasets = by_dataset(ap)
    kernels = in_order(KERNELS, ap["kernel"])
    colours = method_colours(labels)
    legend = [key(label, colours[method], linewidth=7) for method, label in weightings.items()]
    heading = "Gain over the plain SVM"
    origin = common_origin(ap["origin"])
    figure, grid = panels(heading, origin, [1.5] * len(datasets), len(kernels), legend, sharey="row")
    shown = []
    for (dataset, own), row in zip(datasets.items(), grid, strict=True):
        selections = labelled(labels.selections, own["selection"])
        papers = built_in(labels.selections, selections) or list(selections)
        # The paper shows the cleanest selection for MIR FLICKR, and the noisiest for NUS-WIDE.
        selection = papers[0 if dataset == "mirflickr" else -1]
        n = own["n"].max()
        aps = measures.by_method(where(own, selection=selection, n=n)).groupby(["kernel", "concept"]).mean()
        gains = pd.DataFrame({method: percent_gains(aps[method], aps["svm"]) for method in weightings})
        edges = MaxNLocator(BINS).tick_values(min(gains.min().min(), 0) - 1, max(gains.max().max(), 0) + 1)
        for axes, kernel in zip(row, kernels, strict=True):
            _histograms(axes, gains.loc[kernel], np.array(edges), colours)
            axes.set(title=f"{drawable(name_of(own), 30)}, {KERNELS[kernel]}", xlabel="gain in AP, %")
        row[0].set_ylabel("concepts")
        shown.append(f"{selections[selection]} selection with N = {n:,} for {name_of(own)}.")
    caption = "The number of concepts by their gain in AP, which is first averaged over any seeds."
    return Drawing(figure, " ".join([caption, *shown]))


def _controlled_gains(
    axes: Axes, records: pd.DataFrame, selections: list[str], colours: dict[str, str]
) -> None:
    """A band for each selection, with a line for each weighting and one for the lower costs."""
    maps = records.groupby(["selection", "control", "method"])["ap"].mean().unstack("selection")[selections]
    gains = maps - maps.loc["none", "svm"]
    bands = np.arange(len(selections))
    offsets = np.linspace(0, 1, len(colours) + 3)[1:-1]
    for (method, colour), offset in zip(colours.items(), offsets, strict=False):
        weighted, class_means = (gains.loc[control, method] for control in ("none", "class_mean"))
        axes.hlines(bands + offset, class_means, weighted, color=colour, linewidth=1.2)
        axes.plot(class_means, bands + offset, "o", color=colour, markerfacecolor="white")
        axes.plot(weighted, bands + offset, "o", color=colour, markersize=4.5)
    for control, marker in _COST_MARKERS.items():
        axes.plot(gains.loc[control, "svm"], bands + offsets[-1], marker, color=MUTED)
    axes.axvline(0, color=INK, linewidth=0.8)
    for band in bands[1:]:
        axes.axhline(band, color=FAINT, linewidth=0.6)
    axes.set(ylim=(len(selections), 0), xlabel="gain in MAP over the plain SVM")
    axes.locator_params("x", nbins=4)
    axes.tick_params("y", length=0)


def controls(ap: pd.DataFrame, control_aps: pd.DataFrame, labels: Labels) -> Drawing:
    records = where(with_controls(ap, control_aps), sizes="as_selected").dropna(subset="ap")
    if records.empty:
        return blank(NO_AP)
    datasets = by_dataset(records)
    kernels = in_order(KERNELS, records["kernel"])
    selections = labelled(labels.selections, records["selection"])
    weightings = labels.weightings(records["method"])
    colours = {method: method_colours(labels)[method] for method in weightings}
    legend = [
        *(key(label, colours[method], marker="o", markersize=4.5) for method, label in weightings.items()),
        key("class means", INK, marker="o", markerfacecolor="white", ls=""),
        *(key(f"SVM, {LOWER_COSTS[one]}", MUTED, marker=mark, ls="") for one, mark in _COST_MARKERS.items()),
    ]
    names = [drawable(label, 24) for label in selections.values()]
    figure, grid = panels(
        "Is it the weights, or just smaller costs?",
        common_origin(records["origin"]),
        [0.13 * (len(weightings) + 2) * len(selections)] * len(datasets),
        len(kernels),
        legend,
        left=0.25 + LETTER * max(map(len, names)),
        sharey="row",
    )
    for own, row in zip(datasets.values(), grid, strict=True):
        for axes, kernel in zip(row, kernels, strict=True):
            _controlled_gains(axes, where(own, kernel=kernel), list(selections), colours)
            axes.set_title(f"{drawable(name_of(own), 28)}, {KERNELS[kernel]}")
        row[0].set_yticks(np.arange(len(names)) + 0.5, names)
    caption = (
        "Each weighting's gain (dot) and that of its class means (ring), averaged over N and any seeds. Only "
        "the line between the two is owed to weighting each image. Crosses: the plain SVM at lower costs."
    )
    return Drawing(figure, caption)
