"""Tables as result files, and as JSON for the page, so that each is built once."""

import json
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from tagsvm.report.outputs import Files, table_files
from tagsvm.report.tables.latex import as_latex
from tagsvm.report.tables.model import Column, Number, Row, Table
from tagsvm.report.tables.plain import as_csv, as_markdown

FORMS = (as_csv, as_markdown, as_latex)  # in the order of `table_files`


class Built(NamedTuple):
    """`json` is for `read_tables`."""

    files: Files
    json: str


def as_files(*tables: Table) -> Files:
    return {
        path: form(table).encode()
        for table in tables
        for path, form in zip(table_files(table.name), FORMS, strict=True)
    }


def build(*tables: Table) -> Built:
    text = json.dumps([asdict(table) for table in tables], default=lambda scalar: scalar.item())
    return Built(as_files(*tables), text)


def _row(fields: dict[str, Any]) -> Row:
    cells = [cell if isinstance(cell, str) else Number(*cell) for cell in fields["cells"]]
    return replace(Row(**fields), cells=cells)


def _table(fields: dict[str, Any]) -> Table:
    columns = [Column(*column) for column in fields["columns"]]
    return replace(Table(**fields), columns=columns, rows=[_row(row) for row in fields["rows"]])


def read_tables(text: str) -> list[Table]:
    return [_table(fields) for fields in json.loads(text)]
