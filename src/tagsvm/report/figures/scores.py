"""Figures 2 to 5: scores, their distributions, the threshold and the weights."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, NullFormatter

from tagsvm.report.figures.canvas import (
    BLUE,
    FAINT,
    INK,
    MUTED,
    ORANGE,
    PALETTE,
    Drawing,
    blank,
    drawable,
    key,
    method_colours,
    panels,
)
from tagsvm.report.figures.examples import Entry, Examples
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import SIDES

_NO_FIT = "No concept has fitted distributions."
_DOTTED: dict = {"color": MUTED, "linestyle": ":", "linewidth": 0.9}
_UNIT_RANGE = (-0.04, 1.04)
_ACROSS = 3


def _training_set(upper: Axes, lower: Axes, entry: Entry, colours: dict[str, str]) -> None:
    order = np.argsort(entry["scores"], kind="stable")
    scores = entry["scores"][order]
    # Scores have no fixed scale, so they are drawn on that of the probabilities.
    upper.plot(np.interp(scores, scores[[0, -1]], [0, 1]), color=INK)
    upper.plot(entry["probability"][order], color=INK, linestyle="--")
    for method, colour in colours.items():
        lower.plot(entry["weights"][method][order], color=colour)
    for axes in (upper, lower):
        axes.axvline(np.sum(~entry["positive"]) - 0.5, **_DOTTED)
    upper.set(ylim=_UNIT_RANGE, xticks=[])
    lower.set_xlabel("images, by score")


def weights(examples: Examples, labels: Labels) -> Drawing:
    """Figure 2."""
    selections = labelled(labels.selections, examples.training_sets)

    def sets_of(concept: str) -> dict[str, Entry]:
        entries = {label: examples.training_sets[one][concept] for one, label in selections.items()}
        return {
            label: entry for label, entry in entries.items() if "weights" in entry and len(entry["scores"])
        }

    if not (chosen := examples.choose(["beach"], sets_of)):
        return blank("No concept has a training set.")
    sets = sets_of(chosen[0])
    weightings = labels.weightings(next(iter(sets.values()))["weights"])
    colours = {method: method_colours(labels)[method] for method in weightings}
    legend = [key("score, rescaled", INK), key("probability", INK, linestyle="--")]
    legend += [key(label, colours[method]) for method, label in weightings.items()]
    heights = [1.05, 1.05] * math.ceil(len(sets) / _ACROSS)
    heading = f"{examples.name}: “{chosen[0]}”"
    figure, grid = panels(heading, examples.origin, heights, min(len(sets), _ACROSS), legend, sharey="row")
    places = zip(grid[::2].flat, grid[1::2].flat, strict=True)
    for (label, entry), (upper, lower) in zip(sets.items(), places, strict=False):
        _training_set(upper, lower, entry, colours)
        upper.set_title(f"{drawable(label, 22)} ({len(entry['scores']):,})")
    for axes in grid.flat:
        axes.set_visible(axes.has_data())
    for index, row in enumerate(grid):
        row[0].set_ylabel("training weight" if index % 2 else "relevance")
    caption = (
        f"Scores and probabilities in each training set of “{chosen[0]}”, and the weights shaped from them "
        "(equations 5 and 6). Images left of the dotted line are labelled negative."
    )
    return Drawing(figure, caption)


def _fit(axes: Axes, entry: Entry, side: str, colour: str) -> None:
    counts = entry["histograms"][side]
    density = counts / max(1, counts.sum()) / np.diff(entry["edges"])
    curve = entry["densities"][side]
    axes.stairs(density, entry["edges"], fill=True, color=FAINT)
    axes.plot(entry["grid"], curve, color=colour)
    peak = curve[np.isfinite(curve)].max()
    # A Gamma can rise steeply at 0, which would flatten the bars.
    is_steep = peak > 3 * density.max() > 0
    axes.set_ylim(0, 1.06 * max(peak, density.max()))
    if is_steep:
        axes.set_yscale("function", functions=(lambda y: np.sqrt(np.maximum(y, 0)), np.square))
    axes.set_title(f"{SIDES[side].capitalize()}, {counts.sum():,} images")
    axes.set(xlabel="score", ylabel="density, square-root scale" if is_steep else "density")


def distributions(examples: Examples) -> Drawing:
    """Figure 3."""
    if not (chosen := examples.choose(["beach"], lambda one: "densities" in examples.entries[one])):
        return blank(_NO_FIT)
    entry = examples.entries[chosen[0]]
    by_truth = any(name.startswith("js_") for name in entry["records"][0])
    legend = [
        key("by true labels" if by_truth else "by tag matches", FAINT, linewidth=7),
        key("Gaussian fit", BLUE),
        key("Gamma fit", ORANGE),
    ]
    figure, grid = panels(f"{examples.name}: “{chosen[0]}”", examples.origin, [1.7], 2, legend)
    for axes, side, colour in zip(grid[0], SIDES, (BLUE, ORANGE), strict=True):
        _fit(axes, entry, side, colour)
    split = "their true labels" if by_truth else "their tags, for want of true labels"
    caption = f"Scores of the pool's images for “{chosen[0]}”, split by {split}. The fits use tags alone."
    return Drawing(figure, caption)


def threshold_against_odds(examples: Examples) -> Drawing:
    """Figure 4."""
    entries = examples.entries
    chosen = examples.choose(
        ["cars", "car"], lambda one: np.isfinite(entries[one].get("thresholds", [])).any()
    )
    if not chosen:
        return blank("No concept has a probability that passes 0.5.")
    entry = entries[chosen[0]]
    record = entry["records"][0]
    points = {
        letter: key(f"λ by {source}: {odds:,.1f}", colour, marker=marker, ls="")
        for letter, source, marker, colour in (("a", "true labels", "o", BLUE), ("b", "tags", "D", ORANGE))
        if (odds := record.get(f"lambda_{letter}"))
    }
    legend = [key("threshold", INK), *points.values()]
    figure, [[axes]] = panels(f"{examples.name}: “{chosen[0]}”", examples.origin, [1.7], legend=legend)
    axes.plot(entry["lambdas"], entry["thresholds"], color=INK)
    for letter, marked in points.items():
        point = record[f"lambda_{letter}"], record[f"threshold_{letter}"]
        axes.plot(*point, marker=marked.get_marker(), color=marked.get_color())
    axes.set(xscale="log", xlabel="λ", ylabel="score", ylim=entry["grid"][[0, -1]])
    # The usual labels of a log axis are mathtext, which is off.
    axes.xaxis.set(
        major_formatter=FuncFormatter(lambda value, _: f"{value:,g}"), minor_formatter=NullFormatter()
    )
    caption = (
        f"The threshold of “{chosen[0]}” against λ, the odds that an image is not relevant. The vertical "
        "axis spans the concept's scores. Where the line is missing, p never passes 0.5."
    )
    return Drawing(figure, caption)


def posteriors(examples: Examples) -> Drawing:
    """Figure 5."""
    entries = examples.entries
    if not (chosen := examples.choose(["beach", "cars"], lambda one: "densities" in entries[one], 4)):
        return blank(_NO_FIT)
    lines = list(zip(chosen, PALETTE, ("-", "--", "-.", (0, (1, 1))), strict=False))
    legend = [key(f"“{concept}”", colour, linestyle=dashes) for concept, colour, dashes in lines]
    figure, [[axes]] = panels(examples.name, examples.origin, [1.7], legend=legend)
    axes.axhline(0.5, **_DOTTED)
    for concept, colour, dashes in lines:
        axes.plot(entries[concept]["grid"], entries[concept]["posterior"], color=colour, linestyle=dashes)
    axes.set(xlabel="score", ylabel="probability", ylim=_UNIT_RANGE)
    caption = "The probability that an image is relevant, given its score (equation 7, held monotone)."
    return Drawing(figure, caption)
