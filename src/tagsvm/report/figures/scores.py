"""Figures 2 to 5: scores, their distributions, the threshold and the weights."""

from pathlib import Path

import numpy as np
from matplotlib.ticker import FuncFormatter, NullFormatter

from tagsvm.report.figures.sheet import (
    BESIDE,
    BLUE,
    FAINT,
    GREEN,
    INK,
    METHOD_COLOURS,
    MUTED,
    ORANGE,
    PURPLE,
    Drawing,
    Subject,
    blank,
    drawable,
    panels,
    sheet,
)
from tagsvm.report.names import METHODS, SELECTIONS, SIDES, WEIGHTED, in_order
from tagsvm.study.entries import Entries, Entry

_NO_FIT = "No concept has fitted distributions."


def choose(entries: dict[str, Entry], field: str, preferred: tuple[str, ...], count: int = 1) -> list[str]:
    """Concepts whose entry has the field: the paper's, then the others in their order."""
    usable = [concept for concept, entry in entries.items() if field in entry]
    return list(dict.fromkeys([*in_order(preferred, usable), *usable]))[:count]


def weights(subject: Subject, concepts: list[str], training_sets: dict[str, Path]) -> Drawing:
    """Figure 2. `training_sets` go by selection."""
    selections = in_order(SELECTIONS, training_sets)
    with Entries(training_sets[selections[0]]) as stored:
        chosen = choose({concept: stored[concept] for concept in concepts}, "weights", ("beach",))
    if not chosen:
        return blank(subject, "No concept has a training set.")
    figure = sheet(f"{subject.name}: “{chosen[0]}”", subject.origin, 3.7)
    grid = panels(figure, 2, len(selections), sharex="col", sharey=True, hspace=0.16, wspace=0.1, right=1.05)
    for selection, (upper, lower) in zip(selections, grid.T, strict=True):
        with Entries(training_sets[selection]) as stored:
            entry = stored[chosen[0]]
        order = np.argsort(entry["scores"], kind="stable")
        upper.set_title(f"{SELECTIONS[selection]} ({len(order):,})")
        # Scores have no fixed scale, so they are drawn on that of the probabilities.
        scores = entry["scores"][order]
        upper.plot(
            np.interp(scores, scores[[0, -1]], [0, 1]) if len(order) else [],
            color=BLUE,
            label="score,\nrescaled",
        )
        upper.plot(entry["probability"][order], color=ORANGE, label="probability")
        for method in WEIGHTED:
            values = entry["weights"][list(METHODS).index(method), order]
            lower.plot(values, color=METHOD_COLOURS[method], label=METHODS[method])
        for axes in (upper, lower):
            axes.axvline(np.sum(~entry["positive"]) - 0.5, color=MUTED, linestyle=":", linewidth=0.9)
        lower.set_xlabel("images, by score")
    for row, label in zip(grid, ("relevance", "training weight"), strict=True):
        row[0].set(ylabel=label, ylim=(-0.04, 1.04))
        row[-1].legend(handlelength=1, **BESIDE)
    caption = (
        f"Scores and probabilities in each training set of “{chosen[0]}”, and the weights shaped from them "
        "(equations 5 and 6). Images left of the dotted line are labelled negative."
    )
    return Drawing(figure, caption)


def distributions(subject: Subject, entries: dict[str, Entry]) -> Drawing:
    """Figure 3."""
    if not (chosen := choose(entries, "densities", ("beach",))):
        return blank(subject, _NO_FIT)
    entry = entries[chosen[0]]
    by_truth = any(name.startswith("js_") for name in entry["records"][0])
    figure = sheet(f"{subject.name}: “{chosen[0]}”", subject.origin, 2.5)
    fits = {"relevant": ("Gaussian", BLUE), "non_relevant": ("Gamma", ORANGE)}
    for axes, (side, (family, colour)) in zip(panels(figure, 1, 2)[0], fits.items(), strict=True):
        counts, edges, curve = entry["histograms"][side], entry["edges"], entry["densities"][side]
        density = counts / max(1, counts.sum()) / np.diff(edges)
        axes.stairs(
            density, edges, fill=True, color=FAINT, label="true labels" if by_truth else "tag matches"
        )
        axes.plot(entry["grid"], curve, color=colour, label=f"{family} fit")
        # A Gamma can rise without bound at 0.
        top = 1.15 * max(density.max(), np.quantile(curve[np.isfinite(curve)], 0.98))
        axes.set(title=f"{SIDES[side].capitalize()}, {counts.sum():,} images", xlabel="score", ylim=(0, top))
        axes.legend(loc="upper right")
    figure.axes[0].set_ylabel("density")
    split = "their true labels" if by_truth else "their tags, for want of true labels"
    caption = f"Scores of the pool's images for “{chosen[0]}”, split by {split}. The fits use tags alone."
    return Drawing(figure, caption)


def threshold_against_odds(subject: Subject, entries: dict[str, Entry]) -> Drawing:
    """Figure 4."""
    crossing = {name: one for name, one in entries.items() if np.isfinite(one.get("thresholds", [])).any()}
    if not (chosen := choose(crossing, "lambdas", ("cars", "car"))):
        return blank(subject, "No concept has a probability that passes 0.5.")
    entry = entries[chosen[0]]
    record = entry["records"][0]
    figure = sheet(f"{subject.name}: “{chosen[0]}”", subject.origin, 2.5)
    axes = panels(figure, right=2)[0, 0]
    axes.plot(entry["lambdas"], entry["thresholds"], color=INK, linewidth=1.2, label="threshold")
    for key, label, marker, colour in (("a", "true labels", "o", BLUE), ("b", "tags", "D", ORANGE)):
        if odds := record.get(f"lambda_{key}"):
            point = odds, record[f"threshold_{key}"]
            axes.plot(*point, marker, color=colour, markersize=6, label=f"λ by {label}: {odds:,.1f}")
    axes.set(xscale="log", xlabel="λ", ylabel="score", ylim=entry["grid"][[0, -1]])
    # The usual labels of a log axis are mathtext, which is off.
    axes.xaxis.set(
        major_formatter=FuncFormatter(lambda value, _: f"{value:,g}"), minor_formatter=NullFormatter()
    )
    axes.legend(**BESIDE)
    caption = (
        f"The threshold of “{chosen[0]}” against λ, the odds that an image is not relevant. The vertical "
        "axis spans the concept's scores. Where the line is missing, p never passes 0.5."
    )
    return Drawing(figure, caption)


def posteriors(subject: Subject, entries: dict[str, Entry]) -> Drawing:
    """Figure 5."""
    if not (chosen := choose(entries, "densities", ("beach", "cars"), 4)):
        return blank(subject, _NO_FIT)
    figure = sheet(subject.name, subject.origin, 2.5)
    axes = panels(figure, right=2)[0, 0]
    axes.axhline(0.5, color=MUTED, linestyle=":", linewidth=0.9)
    looks = zip((BLUE, ORANGE, GREEN, PURPLE), ("-", "--", "-.", (0, (1, 1))), strict=True)
    lines = [
        axes.plot(entries[concept]["grid"], entries[concept]["posterior"], color=colour, linestyle=dashes)[0]
        for concept, (colour, dashes) in zip(chosen, looks, strict=False)
    ]
    axes.set(xlabel="score", ylabel="probability", ylim=(-0.04, 1.04))
    # Quoted, since a legend may leave out a label that starts with an underscore.
    axes.legend(lines, [f"“{drawable(name, 20)}”" for name in chosen], **BESIDE)
    return Drawing(
        figure, "The probability that an image is relevant, given its score (equation 7, held monotone)."
    )
