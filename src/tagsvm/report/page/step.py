"""Rule `write_report`: summary.txt."""

from pathlib import Path

from tagsvm.data.files import write_text
from tagsvm.report.page.leftovers import clear_leftovers
from tagsvm.report.paper import Scope
from tagsvm.report.tables.detectors import map_table
from tagsvm.report.tables.plain import as_text
from tagsvm.report.tables.tags import ranking_table
from tagsvm.study.job import Job
from tagsvm.study.records import read_records


def run(
    job: Job,
    rankings: list[Path],
    diagnostics: list[Path],
    evaluations: list[Path],
    scopes: dict[str, Scope],
    grid: list[tuple[str, str, int]],
    planned: list[str],
) -> None:
    clear_leftovers(job, planned)
    ap = read_records("ap", evaluations)
    tables = [
        map_table(name, ap[(ap["dataset"] == one) & (ap["n"] == n)], scopes[one]) for name, one, n in grid
    ]
    tables = tables or [ranking_table(read_records("tag_ap", rankings), scopes)]
    write_text(job.output, "\n".join(map(as_text, tables)))
