"""The figures' common look, and text that matplotlib draws as it stands."""

import colorsys
import math
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from tagsvm.report.labels import Labels
from tagsvm.report.names import GENERATED, printable

INK = "#1f2328"
MUTED = "#6a737d"
FAINT = "#d5d9de"
# Okabe and Ito's palette, which colour-blind readers can tell apart.
PALETTE = BLUE, ORANGE, GREEN, PURPLE, RED, SKY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#cc79a7",
    "#c44e00",
    "#56b4e9",
)

WIDTH = 7.2  # inches, as are all lengths here
HEADING = 0.34
RIGHT = 0.2  # the margin
LEGEND_LINE = 0.18
LETTER = 0.068  # the mean width of one
ABOVE = 0.28  # a panel's room for its title
BELOW = 0.5  # and for its axis

NO_AP = "No image is labelled with a concept, so there is no AP."

_WIDER_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Arial Unicode MS", "WenQuanYi Zen Hei")
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "text.parse_math": False,
    "text.hinting": "none",  # which saves a sixth of the time
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
    "xtick.labelcolor": INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.5,
    "lines.solid_capstyle": "butt",
    "image.composite_image": False,  # a PDF gets each photo alone, and not the gaps between them
    "savefig.dpi": 160,
}


class Drawing(NamedTuple):
    """`gallery` holds a figure's images as data, for the page to lay out itself."""

    figure: Figure
    caption: str
    gallery: list[dict[str, Any]] | None = None


@cache
def _fonts() -> list[str]:
    installed = set(font_manager.fontManager.get_font_names())
    return ["DejaVu Sans", *[name for name in _WIDER_FONTS if name in installed][:1]]


@cache
def _can_draw(char: str) -> bool:
    paths = (font_manager.findfont(font_manager.FontProperties(family=[name])) for name in _fonts())
    return any(font_manager.get_font(path).get_char_index(ord(char)) for path in paths)


def drawable(text: str, longest: int = 60) -> str:
    """One line, in which a character that no font has is spelt as its code point."""
    text = "".join(char if _can_draw(char) else f"[U+{ord(char):04X}]" for char in printable(text))
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def style() -> AbstractContextManager:
    """The settings to draw and save under. A user's matplotlibrc has no say."""
    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return mpl.rc_context(defaults | _STYLE | {"font.family": _fonts()})


def method_colours(labels: Labels) -> dict[str, str]:
    """Grey for the plain SVM, then the palette, then hues that the golden angle keeps apart."""
    weightings = labels.weightings(labels.methods)
    hues = (colorsys.hsv_to_rgb(0.2 + 0.382 * index, 0.7, 0.6) for index in range(len(weightings)))
    colours = [*PALETTE, *map(mpl.colors.to_hex, hues)]
    return {"svm": MUTED, **dict(zip(weightings, colours, strict=False))}


def key(label: str, colour: str, **line: Any) -> Line2D:
    """An entry of a legend."""
    return Line2D([], [], color=colour, label=drawable(label, 40), **line)


def canvas(heading: str, origin: str, height: float) -> Figure:
    """An empty figure with `height` free under its heading."""
    figure = Figure((WIDTH, height + HEADING))
    top: dict[str, Any] = {"y": height + HEADING - 0.18, "transform": figure.dpi_scale_trans}
    generated = origin == "generated"
    figure.text(x=0.08, s=drawable(heading, 54 if generated else 90), size=9, weight="bold", **top)
    if generated:
        figure.text(x=WIDTH - 0.08, s=GENERATED, ha="right", size=8, color=RED, **top)
    return figure


def panels(
    heading: str,
    origin: str,
    heights: Sequence[float],
    columns: int = 1,
    legend: Sequence[Artist] = (),
    left: float = 0.72,
    below: float = BELOW,
    **options: Any,
) -> tuple[Figure, np.ndarray]:
    """A figure with a row of axes for each height, and the legend above them, where it covers nothing.

    Fixed margins take half the time of a layout engine.
    """
    texts = [str(entry.get_label()) for entry in legend]
    across = max(1, int((WIDTH - RIGHT) / (0.55 + LETTER * max(map(len, texts), default=0))))
    legend_height = LEGEND_LINE * math.ceil(len(legend) / across) + (0.06 if legend else 0)
    figure = canvas(heading, origin, legend_height + sum(heights) + len(heights) * (ABOVE + below))
    total = figure.get_figheight()
    margins = {
        "left": left / WIDTH,
        "right": 1 - RIGHT / WIDTH,
        "bottom": below / total,
        "top": 1 - (HEADING + legend_height + ABOVE) / total,
        "wspace": 0.12 if options.get("sharey") else 0.2,
        "hspace": (ABOVE + below) / np.mean(heights),
        "height_ratios": heights,
    }
    grid = figure.subplots(len(heights), columns, squeeze=False, gridspec_kw=margins, **options)
    for axes in grid.flat:
        axes.locator_params(nbins=5)
    if legend:
        corner = (0.12 / WIDTH, 1 - HEADING / total)
        spacing: dict[str, Any] = {"borderpad": 0, "borderaxespad": 0, "columnspacing": 1.6}
        figure.legend(legend, texts, ncols=across, loc="upper left", bbox_to_anchor=corner, **spacing)
    return figure, grid


def common_origin(origins: Iterable[str]) -> str:
    """A figure of several data sets is marked if any is generated."""
    return "generated" if "generated" in set(origins) else ""


def blank(reason: str) -> Drawing:
    """What stands for a figure that the data cannot give."""
    figure = Figure((WIDTH, 0.6))
    figure.text(0.5, 0.45, reason, ha="center", color=MUTED)
    return Drawing(figure, f"Not drawn. {reason}")
