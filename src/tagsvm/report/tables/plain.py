"""A table as CSV, Markdown and aligned text."""

import io
import math
import re
import textwrap
from collections.abc import Callable, Iterator

from tagsvm.data.spreadsheet import write_csv
from tagsvm.report.names import printable
from tagsvm.report.tables.model import ANNOTATIONS, Cell, Column, Row, Table

TEXT_WIDTH = 100


def _heading(column: Column) -> str:
    return f"{column.group} {column.label}".strip()


def _field(cell: Cell, part: str) -> str | float | None:
    if isinstance(cell, str):
        return cell if part == "value" else None
    return None if math.isnan(value := getattr(cell, part)) else f"{value:z.10g}"


def as_csv(table: Table) -> str:
    """One header line and bare numbers. What stands beside a value has a column of its own."""
    fields = [
        (index, part)
        for index in range(len(table.columns))
        for part in ("value", *ANNOTATIONS)
        if part == "value" or any(_field(row.cells[index], part) for row in table.rows)
    ]
    header = [
        f"{_heading(table.columns[index])} {ANNOTATIONS.get(part, '')}".strip() for index, part in fields
    ]
    rows = [
        [
            row.section,
            *(_field(row.cells[index], part) for index, part in fields),
            "; ".join(f"{flag}: {', '.join(concepts)}" for flag, concepts in row.flags.items()),
            row.origin,
        ]
        for row in table.rows
    ]
    start = 0 if any(row.section for row in table.rows) else 1
    stream = io.StringIO()
    write_csv(
        stream, [table.section_label, *header, "flags", "origin"][start:], (row[start:] for row in rows)
    )
    return stream.getvalue()


def _lines(table: Table, row: Row, escape: Callable[[str], str], strong: str) -> Iterator[list[str]]:
    """A row, then the lines under it."""
    texts = [
        (strong if getattr(cell, "best", False) else "{}").format(escape(column.text(cell)))
        for column, cell in zip(table.columns, row.cells, strict=True)
    ]
    yield [texts[0] + escape(f" [{row.marks}]" if row.marks else ""), *texts[1:]]
    for label, *values in table.annotation_lines(row):
        yield [f"  ({label})", *values]


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))


def as_markdown(table: Table) -> str:
    grid = [
        [_markdown(_heading(column)) for column in table.columns],
        [":--" if column.digits is None else "--:" for column in table.columns],
    ]
    for section, rows in table.sections():
        grid += [[f"**{_markdown(section)}**", *[""] * (len(table.columns) - 1)]] if section else []
        grid += [line for row in rows for line in _lines(table, row, _markdown, "**{}**")]
    blocks = [
        f"**{_markdown(table.title)}.** {_markdown(table.caption)}",
        table.warning and f"**{table.warning}**",
        "\n".join(f"| {' | '.join(line)} |" for line in grid),
        *map(_markdown, table.footnotes()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), TEXT_WIDTH)


def _aligned_lines(table: Table) -> list[str]:
    header = [printable(column.label) for column in table.columns]
    sections = [
        (section, [line for row in rows for line in _lines(table, row, printable, "{}")])
        for section, rows in table.sections()
    ]
    grid = [header, *(line for _, lines in sections for line in lines)]
    widths = [max(map(len, texts)) for texts in zip(*grid, strict=True)]

    def aligned(line: list[str]) -> str:
        cells = zip(table.columns, line, widths, strict=True)
        return "  ".join(text.ljust(w) if one.digits is None else text.rjust(w) for one, text, w in cells)

    remaining = iter(widths)
    spans = [(name, sum(next(remaining) + 2 for _ in range(count)) - 2) for name, count in table.groups()]
    out = ["  ".join(f" {printable(name)} ".center(w, "-") if name else " " * w for name, w in spans)]
    out = [*filter(None, out), aligned(header)]
    for section, lines in sections:
        out += [*_wrapped(section), *map(aligned, lines)]
    return [*out, ""]


def for_terminal(table: Table) -> str:
    lines = [
        *_wrapped(f"{table.title}. {table.caption}"),
        *_wrapped(table.warning),
        "",
        *(line for block in table.blocks() for line in _aligned_lines(block)),
        *(line for note in table.footnotes() for line in _wrapped(note)),
    ]
    return "\n".join(line.rstrip() for line in lines) + "\n"
