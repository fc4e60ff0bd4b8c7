"""The figures' common look, and text that matplotlib draws as it stands."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from tagsvm.report.names import GENERATED, printable

INK, MUTED, FAINT = "#1f2328", "#6a737d", "#d5d9de"
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE = "#0072b2", "#e69f00", "#009e73", "#c44e00", "#cc79a7"
METHOD_COLOURS = {"s_svm": BLUE, "p_svm": ORANGE}

WIDTH = 7.2  # inches, as are all lengths here
HEADING = 0.34
BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}  # a legend in the right margin

_WIDER_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Arial Unicode MS", "WenQuanYi Zen Hei")
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "text.parse_math": False,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.5,
    "savefig.dpi": 160,
}


class Drawing(NamedTuple):
    """`gallery` holds a figure's images as data, for the page to lay out itself."""

    figure: Figure
    caption: str
    gallery: list[dict[str, Any]] | None = None


class Subject(NamedTuple):
    """The data set that a figure shows."""

    name: str
    origin: str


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


def sheet(heading: str, origin: str, height: float) -> Figure:
    """An empty figure with `height` free under its heading."""
    figure = Figure((WIDTH, height + HEADING))
    top: dict[str, Any] = {"y": height + HEADING - 0.18, "transform": figure.dpi_scale_trans}
    generated = origin == "generated"
    figure.text(x=0.08, s=drawable(heading, 56 if generated else 90), size=9, weight="bold", **top)
    if generated:
        figure.text(x=WIDTH - 0.08, s=GENERATED, ha="right", size=7.5, color=RED, **top)
    return figure


def panels(
    figure: Figure, rows: int = 1, columns: int = 1, right: float = 0.15, **options: Any
) -> np.ndarray:
    """(rows, columns) axes. Fixed margins take half the time of a layout engine."""
    height = figure.get_figheight()
    margins = {
        "left": 0.72 / WIDTH,
        "right": 1 - right / WIDTH,
        "bottom": 0.48 / height,
        "top": 1 - (HEADING + 0.22) / height,
        "wspace": options.pop("wspace", 0.2),
        "hspace": options.pop("hspace", 0.5),
    }
    grid = figure.subplots(rows, columns, squeeze=False, gridspec_kw=margins, **options)
    for axes in grid.flat:
        axes.locator_params(nbins=5)
    return grid


def blank(subject: Subject, reason: str) -> Drawing:
    """What stands for a figure that the data cannot give."""
    figure = sheet(subject.name, subject.origin, 0.5)
    figure.text(0.5, 0.3, reason, ha="center", color=MUTED)
    return Drawing(figure, f"Not drawn. {reason}")
