"""report.html, summary.txt, and the tables that the paper lacks."""

from collections.abc import Callable
from dataclasses import replace

import yaml

from tagsvm.report.claims.verdicts import RULE, Judged, judge_all
from tagsvm.report.labels import Labels
from tagsvm.report.outputs import TAG_TABLES, Contents, Files, report_table_names
from tagsvm.report.page.render import embedded_figures, render
from tagsvm.report.page.run import Run, dataset_notice, missing_notices, time_table
from tagsvm.report.records import Records
from tagsvm.report.tables import baselines, findings, gains
from tagsvm.report.tables.concepts import training_and_aps, words_and_thresholds
from tagsvm.report.tables.cross_domain import printed_table
from tagsvm.report.tables.files import as_files, read_tables
from tagsvm.report.tables.model import Table
from tagsvm.report.tables.plain import for_terminal


def _own_tables(
    records: Records, judged: list[Judged], labels: Labels, contents: Contents
) -> dict[str, Table]:
    builders: dict[str, Callable[[], Table]] = {
        "verdicts": lambda: findings.verdicts_table(judged),
        "claims": lambda: findings.claims_table(judged),
        "gains": lambda: gains.gains_table(records.ap, labels),
        "controls": lambda: gains.controls_table(records.ap, records.controls, labels),
        "baselines": lambda: baselines.baselines_table(records.baselines, records.ap, labels),
        "features": lambda: baselines.features_table(records.feature_ap, records.ap),
        "similarities": lambda: baselines.similarities_table(records.tag_ap, labels),
    }
    return {name: builders[name]() for name in report_table_names(contents)}


def _summary(run: Run, papers: list[Table], own: dict[str, Table], judged: list[Judged]) -> str:
    """What is missing; the detectors' MAPs, or else the tags'; and the verdicts."""
    maps = [table for table in papers if table.name not in TAG_TABLES]
    tables = [
        *(maps or (table for table in papers if table.name == "table2")),
        *([replace(own["baselines"], notes=[])] if "baselines" in own else []),
        findings.brief_verdicts_table(judged),
    ]
    # Not wrapped, since the advice holds addresses.
    missing = [f"{notice.title}\n{notice.text}\n" for notice in missing_notices(run)]
    return "\n".join([*missing, *(for_terminal(table) for table in tables if table.rows)])


def write_report(
    records: Records, labels: Labels, contents: Contents, tables: list[str], figures: Files, run: Run
) -> Files:
    """`tables` is the JSON of the paper's tables, in their order; `figures` is what `draw_figures` gave."""
    datasets = {name: records.of(name) for name in records.concepts["dataset"].unique()}
    judged = [judge_all(one, labels, run.similarity) for one in datasets.values()]
    papers = [table for text in tables for table in read_tables(text)]
    own = _own_tables(records, judged, labels, contents)
    lacks_table8 = papers and "table8" not in [table.name for table in papers]
    page = render(
        run=run,
        missing=missing_notices(run),
        notices=[dataset_notice(name, one, run) for name, one in datasets.items()],
        added=dict.fromkeys(label.text for kind in labels for label in kind.values() if label.added),
        judged=judged,
        claims=list(zip(*(one.verdicts for one in judged), strict=True)),
        rule=RULE,
        agreement=findings.agreement_table(papers),
        papers=[*papers, printed_table(labels)] if lacks_table8 else papers,
        own=own,
        figures=embedded_figures(figures),
        concepts=[
            (words_and_thresholds(one, run.similarity), list(training_and_aps(one.ap, labels)))
            for one in datasets.values()
        ],
        settings=yaml.safe_dump(run.settings, sort_keys=False, allow_unicode=True, default_flow_style=None),
        times=time_table(run),
    )
    summary = _summary(run, papers, own, judged)
    return {"report.html": page.encode(), "summary.txt": summary.encode(), **as_files(*own.values())}
