"""Figure 9: how many concepts gain how much from the weights."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tagsvm.method.evaluation import percent_gains
from tagsvm.report import measures
from tagsvm.report.figures.sheet import (
    BESIDE,
    INK,
    METHOD_COLOURS,
    Drawing,
    Subject,
    blank,
    drawable,
    panels,
    sheet,
)
from tagsvm.report.names import KERNELS, METHODS, SELECTIONS, WEIGHTED, dataset_name, in_order

BINS = 14


def _histograms(axes: Axes, gains: dict[str, np.ndarray], edges: np.ndarray) -> None:
    width = 0.44 * (edges[1] - edges[0])
    for offset, (method, values) in zip((-1, 0), gains.items(), strict=True):
        # Bins are closed on the right, so that no change is not counted as a gain.
        counts = np.bincount(np.searchsorted(edges, values) - 1, minlength=len(edges) - 1)
        starts = (edges[:-1] + edges[1:]) / 2 + offset * width
        style: dict = {"align": "edge", "color": METHOD_COLOURS[method], "label": METHODS[method]}
        axes.bar(starts[counts > 0], counts[counts > 0], width, **style)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_xlim(edges[0], edges[-1])
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))


def gain_histograms(subject: Subject, ap: pd.DataFrame) -> Drawing:
    """A row for each data set of `ap`, which holds one N of each, and a column for each kernel."""
    if (ap := ap[ap["ap"].notna()]).empty:
        return blank(subject, "No test image is labelled with a concept.")
    datasets, kernels = ap.groupby("dataset", sort=False), in_order(KERNELS, ap["kernel"])
    origin = "generated" if (ap["origin"] == "generated").any() else subject.origin
    figure = sheet("Gain over the plain SVM", origin, 0.3 + 2.1 * len(datasets))
    shown = []
    for (dataset, own), row in zip(
        datasets, panels(figure, len(datasets), len(kernels), right=0.85, sharey="row"), strict=True
    ):
        selections = in_order(SELECTIONS, own["selection"])
        # The paper shows the cleanest selection for MIR FLICKR, and the noisiest for NUS-WIDE.
        selection = selections[0 if dataset == "mirflickr" else -1]
        aps = measures.by_method(own[own["selection"] == selection]).groupby(["kernel", "concept"]).mean()
        gains = pd.DataFrame({method: percent_gains(aps[method], aps["svm"]) for method in WEIGHTED})
        edges = MaxNLocator(BINS).tick_values(min(gains.min().min(), 0) - 1, max(gains.max().max(), 0) + 1)
        name = dataset_name(dataset, measures.origin_of(own))
        for axes, kernel in zip(row, kernels, strict=True):
            _histograms(
                axes, {method: gains.loc[kernel, method].to_numpy() for method in WEIGHTED}, np.array(edges)
            )
            axes.set(title=f"{drawable(name, 26)}, {KERNELS[kernel]}", xlabel="gain in AP, %")
        row[0].set_ylabel("concepts")
        shown.append(f"{SELECTIONS[selection]} selection with N = {own['n'].iloc[0]:,} for {name}.")
    figure.axes[len(kernels) - 1].legend(handlelength=1, **BESIDE)
    caption = "The number of concepts by their gain in AP, which is first averaged over any seeds."
    return Drawing(figure, " ".join([caption, *shown]))
