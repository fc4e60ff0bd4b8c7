"""The rules that write tables. Each also leaves its tables as JSON in work/tables, for the page."""

from pathlib import Path

from tagsvm.report.labels import Named, as_labels
from tagsvm.report.outputs import Files
from tagsvm.report.paper import Reproduced
from tagsvm.report.tables.baselines import refined_table
from tagsvm.report.tables.cross_domain import cross_domain_table
from tagsvm.report.tables.detectors import map_table
from tagsvm.report.tables.files import Built
from tagsvm.report.tables.tags import tag_tables
from tagsvm.study.job import Job
from tagsvm.study.steps.records import as_csv, as_frame, read_frame, read_records


def _files(built: Built, name: str) -> Files:
    return built.files | {f"work/tables/{name}.json": built.json.encode()}


def tags(
    job: Job, rankings: list[Path], diagnostics: list[Path], labels: Named, reproduced_tags: Reproduced
) -> Files:
    records = {"tag_ap": read_records("tag_ap", rankings), "concepts": read_records("concepts", diagnostics)}
    tag_ap, concepts = (as_frame(kind, records[kind]) for kind in records)
    built = tag_tables(tag_ap, concepts, as_labels(labels), reproduced_tags)
    return _files(built, "tags") | {f"{kind}.csv": as_csv(kind, records[kind]) for kind in records}


def detectors(job: Job, evaluations: list[Path], labels: Named, reproduced_detectors: Reproduced) -> Files:
    built = map_table(read_frame("ap", evaluations), as_labels(labels), reproduced_detectors)
    return _files(built, job.wildcards["table"])


def cross_domain(
    job: Job,
    evaluations: list[Path],
    baseline: list[Path],
    source: str | None,
    labels: Named,
    reproduced_detectors: Reproduced,
) -> Files:
    ap, others = read_frame("ap", evaluations), read_frame("cross_domain_baseline", baseline)
    return _files(cross_domain_table(ap, others, source, as_labels(labels), reproduced_detectors), "table8")


def refined(job: Job, recipes: list[Path], evaluations: list[Path], labels: Named) -> Files:
    return refined_table(
        read_frame("baselines", recipes), read_frame("ap", evaluations), as_labels(labels)
    ).files
