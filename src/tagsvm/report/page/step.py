"""Rule `write_report`: report.html, summary.txt, and the tables of claims and gains."""

from pathlib import Path
from typing import Any

import yaml

from tagsvm.data.files import write_text
from tagsvm.report import claims
from tagsvm.report.page import provenance
from tagsvm.report.page.leftovers import clear_leftovers
from tagsvm.report.page.render import embedded_figures, render, standing
from tagsvm.report.paper import Scope
from tagsvm.report.results import Results
from tagsvm.report.tables.concepts import training_and_aps, words_and_thresholds
from tagsvm.report.tables.cross_domain import cross_domain_table, printed_table
from tagsvm.report.tables.detectors import map_table
from tagsvm.report.tables.files import write_tables
from tagsvm.report.tables.findings import agreement_table, claims_table, gains_table
from tagsvm.report.tables.plain import as_text
from tagsvm.report.tables.refined import refined_table
from tagsvm.report.tables.tags import ranking_table, tag_tables
from tagsvm.study.job import Job
from tagsvm.study.records import read_records


def run(
    job: Job,
    rankings: list[Path],
    diagnostics: list[Path],
    evaluations: list[Path],
    cross_domain: list[Path],
    baseline: list[Path],
    refined: list[Path],
    figures: Path,
    checks: list[Path],
    scopes: dict[str, dict[str, Scope]],
    grid: list[tuple[str, str, int]],
    settings: dict[str, Any],
    planned: list[str],
    code: str,
    logs: dict[str, list[str]],
) -> None:
    """`grid` holds each MAP table's name, data set and N; `planned`, the names of the plan's stamps.

    `scopes` go by the settings that they look at (`tags`, `detectors` or `all`), then by data set.
    """
    clear_leftovers(job, planned)
    study = Results(
        read_records("tag_ap", rankings),
        read_records("concepts", diagnostics),
        read_records("ap", evaluations),
        read_records("ap", cross_domain),
        read_records("baseline", baseline),
    )
    datasets = {name: study.of(name) for name in scopes["all"]}
    findings = [[claims.judge(claim, results) for claim in claims.CLAIMS] for results in datasets.values()]

    maps = [
        map_table(name, (ap := datasets[one].ap)[ap["n"] == n], scopes["detectors"][one])
        for name, one, n in grid
    ]
    if baseline:
        wanted = settings["cross_domain"]
        maps.append(
            cross_domain_table(
                study.cross_domain, study.baseline, wanted["source"], scopes["detectors"][wanted["target"]]
            )
        )
    if refined:
        maps.append(refined_table(read_records("refined", refined), study.ap))
    tables = [*tag_tables(study.tag_ap, study.concepts, scopes["tags"]), *maps]
    gains = gains_table(datasets.values())
    write_tables(job, [gains, claims_table(zip(datasets.values(), findings, strict=True))])
    summary = maps or [ranking_table(study.tag_ap, scopes["tags"])]
    write_text(job.output.with_name("summary.txt"), "\n".join(map(as_text, summary)))

    similarity = settings["relevance"]["similarity"]
    page = render(
        datasets=list(datasets.values()),
        standings=[standing(results, scopes["all"][name]) for name, results in datasets.items()],
        findings=list(zip(*findings, strict=True)),
        rule=claims.RULE,
        agreement=agreement_table(tables),
        tables=tables if baseline else [*tables, printed_table()],
        gains=gains,
        figures=embedded_figures(figures),
        concepts=[
            (words_and_thresholds(one, similarity), list(training_and_aps(one))) for one in datasets.values()
        ],
        inputs=provenance.input_files(checks),
        settings=yaml.safe_dump(
            settings, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
        ),
        code=code,
        versions=provenance.versions(),
        times=provenance.time_table(logs),
    )
    write_text(job.output, page)
