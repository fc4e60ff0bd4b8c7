"""A table, whatever form it is written in. All of its strings are plain text."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple, Self

from tagsvm.method.flags import MEANINGS, Flag
from tagsvm.report.names import GENERATED

MISSING = "–"
NAMED_CONCEPTS = 8
PAGE_COLUMNS = 12  # as many as fit across a printed page

_LETTERS = dict(zip(Flag, ascii_lowercase, strict=False))


class Number(NamedTuple):
    """NaN stands for what was not measured, or has no counterpart."""

    value: float
    paper: float = math.nan
    sd: float = math.nan  # over seeds
    best: bool = False

    @property
    def difference(self) -> float:
        return self.value - self.paper


Cell = str | Number

# What may stand beside a value: the attribute of `Number`, and its label.
ANNOTATIONS = {"sd": "s.d.", "paper": "paper", "difference": "difference"}


class Column(NamedTuple):
    """`digits` is None for text. A value under `floor` is shown as less than it."""

    label: str
    digits: int | None = None
    group: str = ""
    unit: str = ""
    signed: bool = False
    floor: float = -math.inf

    def show(self, value: float, signed: bool = False) -> str:
        if math.isnan(value):
            return MISSING
        if value < self.floor:
            return f"<{self.floor}"
        sign = "+" if signed or self.signed else ""
        return f"{value:{sign}z,.{self.digits}f}{self.unit}".replace("-", "−")

    def text(self, cell: Cell) -> str:
        return cell if isinstance(cell, str) else self.show(cell.value)

    def annotation(self, cell: Cell, name: str) -> str:
        """One of `ANNOTATIONS`; empty where the cell has none."""
        if isinstance(cell, str) or math.isnan(value := getattr(cell, name)):
            return ""
        return self.show(value, signed=name == "difference")


@dataclass
class Row:
    """`flags` gives the concepts that carry each flag."""

    cells: list[Cell]
    origin: str
    section: str = ""
    flags: dict[str, list[str]] = field(default_factory=dict)

    @property
    def marks(self) -> str:
        """The letters of its flags' footnotes."""
        return ",".join(letter for flag, letter in _LETTERS.items() if flag in self.flags)


@dataclass
class Table:
    """`name` is the stem of its files."""

    name: str
    title: str
    caption: str
    columns: list[Column]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    section_label: str = "Data set"

    @property
    def warning(self) -> str:
        return GENERATED if any(row.origin == "generated" for row in self.rows) else ""

    def sections(self) -> list[tuple[str, list[Row]]]:
        return [(name, list(rows)) for name, rows in groupby(self.rows, lambda row: row.section)]

    def groups(self) -> list[tuple[str, int]]:
        """The upper header: each label with the number of its columns. Empty if there is none."""
        groups = [(name, len(list(run))) for name, run in groupby(column.group for column in self.columns)]
        return groups if any(name for name, _ in groups) else []

    def blocks(self) -> list[Self]:
        """The table, cut into as many as fit across a page. Each starts with the first column."""
        runs = groupby(range(1, len(self.columns)), lambda index: self.columns[index].group)
        blocks = [[0]]
        for _, run in runs:
            indices = list(run)
            # A group of columns stays together if it can.
            for start in range(0, len(indices), PAGE_COLUMNS - 1):
                together = indices[start : start + PAGE_COLUMNS - 1]
                if len(blocks[-1]) + len(together) > PAGE_COLUMNS:
                    blocks.append([0])
                blocks[-1] += together
        return [
            replace(
                self,
                columns=[self.columns[index] for index in block],
                rows=[replace(row, cells=[row.cells[index] for index in block]) for row in self.rows],
            )
            for block in blocks
        ]

    def annotation_lines(self, row: Row) -> Iterator[list[str]]:
        """The lines under a row, each labelled in the first column."""
        for name, label in ANNOTATIONS.items():
            texts = [
                column.annotation(cell, name) for column, cell in zip(self.columns, row.cells, strict=True)
            ]
            if any(texts):
                yield [label, *texts[1:]]

    def footnotes(self) -> list[str]:
        """The notes, then each flag with its meaning and concepts."""
        notes = list(dict.fromkeys(self.notes))
        for flag, letter in _LETTERS.items():
            if concepts := list(dict.fromkeys(name for row in self.rows for name in row.flags.get(flag, ()))):
                more = f" and {rest} more" if (rest := len(concepts[NAMED_CONCEPTS:])) else ""
                notes.append(
                    f"[{letter}] {MEANINGS[flag]} ({flag}: {', '.join(concepts[:NAMED_CONCEPTS])}{more})"
                )
        return notes


def numbers(values: Iterable[float], paper: Sequence[float] | None = None) -> list[Number]:
    """Cells, each with the paper's value if there are any."""
    return [Number(value, paper[index] if paper else math.nan) for index, value in enumerate(values)]


def with_best(cells: Sequence[Number]) -> list[Number]:
    """Marks the highest value, unless all are equal."""
    values = [cell.value for cell in cells if not math.isnan(cell.value)] or [math.nan]
    return [cell._replace(best=cell.value == max(values) > min(values)) for cell in cells]
