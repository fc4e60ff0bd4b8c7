r"""A table as a LaTeX float, to `\input` in a document that loads booktabs."""

import re
from collections.abc import Iterator

from tagsvm.report.names import printable
from tagsvm.report.tables.model import Row, Table

_PREAMBLE = r"""% Needs \usepackage{booktabs}. Text outside Western European letters needs XeLaTeX or LuaLaTeX
% and a font that has it; pdfLaTeX prints its code points.
\providecommand{\tagsvmunicode}[2]{\ifdefined\Umathcode#1\else#2\fi}"""

_COMMANDS = {
    **{char: rf"\{char}" for char in "#$%&_{}"},
    # After a line break these would be read as its options.
    **{char: f"{{{char}}}" for char in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "--": "-{}-{}",
    "–": r"\textendash{}",
    "−": "$-$",
    "λ": r"$\lambda$",
    "λ_a": r"$\lambda_a$",
    "λ_b": r"$\lambda_b$",
}
_SPECIAL = re.compile(
    "|".join(map(re.escape, sorted(_COMMANDS, key=len, reverse=True))) + "|[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ–−]+"
)
_LONG_TEXT = 36  # characters, past which a column wraps
_PAGE_LINES = 44


def _replacement(match: re.Match[str]) -> str:
    points = " ".join(f"U+{ord(char):04X}" for char in match[0])
    return _COMMANDS.get(match[0]) or rf"\tagsvmunicode{{{match[0]}}}{{[{points}]}}"


def escape(text: str) -> str:
    """LaTeX that prints the text."""
    return _SPECIAL.sub(_replacement, printable(text))


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _alignment(table: Table) -> str:
    wraps = [
        any(len(column.text(row.cells[index])) > _LONG_TEXT for row in table.rows)
        for index, column in enumerate(table.columns)
    ]
    share = (0.7 if all(column.digits is None for column in table.columns) else 0.36) / max(1, sum(wraps))
    return "".join(
        rf"p{{{share:.2f}\linewidth}}" if long else "l" if column.digits is None else "r"
        for column, long in zip(table.columns, wraps, strict=True)
    )


def _header(table: Table) -> list[str]:
    spans, rules, start = [], "", 1
    for name, count in table.groups():
        spans.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(name)}}}")
        rules += rf"\cmidrule(lr){{{start}-{start + count - 1}}}" if name else ""
        start += count
    return [*([_line(spans), rules] if spans else []), _line([escape(one.label) for one in table.columns])]


def _row(table: Table, row: Row) -> list[str]:
    cells = [
        (r"\textbf{%s}" if getattr(cell, "best", False) else "%s") % escape(column.text(cell))
        for column, cell in zip(table.columns, row.cells, strict=True)
    ]
    cells[0] += rf"\textsuperscript{{{row.marks}}}" if row.marks else ""
    below = [[rf"\quad\emph{{{label}}}", *map(escape, rest)] for label, *rest in table.annotation_lines(row)]
    return [_line(line) for line in (cells, *below)]


def _tabulars(table: Table) -> Iterator[list[str]]:
    """The lines of as many as it takes for each to fit on a page."""
    body: list[list[str]] = [[]]
    for section, rows in table.sections():
        title = rf"\multicolumn{{{len(table.columns)}}}{{l}}{{\emph{{{escape(section)}}}}} \\"
        lines = [
            r"\midrule",
            *([title] if section else []),
            *(one for row in rows for one in _row(table, row)),
        ]
        if body[-1] and len(body[-1]) + len(lines) > _PAGE_LINES:
            body.append([])
        body[-1] += lines
    start = [rf"\begin{{tabular}}{{{_alignment(table)}}}", r"\toprule", *_header(table)]
    return ([*start, *lines, r"\bottomrule", r"\end{tabular}\par\smallskip"] for lines in body)


def as_latex(table: Table) -> str:
    """A table that is too long or too wide for a page goes on in further floats."""
    warning = rf" \textbf{{{table.warning}}}" if table.warning else ""
    tabulars = [lines for block in table.blocks() for lines in _tabulars(block)]
    tabulars[-1] += [r"\raggedright", *(escape(note) + r"\par" for note in table.footnotes())]
    lines = [_PREAMBLE]
    for index, tabular in enumerate(tabulars):
        caption = "Continued." if index else escape(table.caption)
        lines += [
            r"\begin{table}[htbp]\setlength{\belowcaptionskip}{4pt}",
            rf"\caption{{({escape(table.title)}) {caption}{warning}}}",
            r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
            *tabular,
            r"\end{table}",
        ]
    return "\n".join([*lines, ""])
