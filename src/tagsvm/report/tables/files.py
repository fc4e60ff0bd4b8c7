"""Writing tables under the names that a job promised."""

from collections.abc import Iterable
from pathlib import Path

from tagsvm.data.files import write_text
from tagsvm.report.tables.latex import as_latex
from tagsvm.report.tables.model import Table
from tagsvm.report.tables.plain import as_csv, as_markdown
from tagsvm.study.job import Job

FORMS = {".csv": as_csv, ".md": as_markdown, ".tex": as_latex}


def write_tables(job: Job, tables: Iterable[Table]) -> None:
    """Write each of the job's outputs that is a table."""
    by_name = {table.name: table for table in tables}
    for path in map(Path, job.outputs):
        if path.suffix in FORMS:
            write_text(path, FORMS[path.suffix](by_name[path.stem]))
