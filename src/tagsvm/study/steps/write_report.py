"""Rule `write_report`: the last job of a run, which also clears away the results of other settings."""

import shlex
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tagsvm.data import published
from tagsvm.data.files import without_place
from tagsvm.data.imageset import StoredImages
from tagsvm.report.labels import Named, as_labels
from tagsvm.report.outputs import Contents, Files, figure_files
from tagsvm.report.page.run import Run
from tagsvm.report.page.write import write_report
from tagsvm.report.records import Records
from tagsvm.study.job import Job
from tagsvm.study.steps import provenance, write_settings
from tagsvm.study.steps.records import read_frame


def _datasets(job: Job, features: dict[str, list[str]]) -> dict[str, dict[str, Any]]:
    found = {}
    for wildcards, path in job.labelled("images"):
        with StoredImages(path) as images:
            counts = {"pool": len(images.pool_rows), "test": int(images.is_test.sum())}
        found[wildcards["dataset"]] = counts | {"features": features[wildcards["dataset"]]}
    return found


def run(
    job: Job,
    tag_inputs: Path,
    feature_inputs: Path,
    rankings: list[Path],
    diagnostics: list[Path],
    evaluations: list[Path],
    recipes: list[Path],
    cross_evaluations: list[Path],
    cross_baseline: list[Path],
    map_tables: list[Path],
    labels: Named,
    contents: list[bool],
    similarity: str,
    run_facts: dict[str, Any],
    folders: dict[str, str],
    benchmarks: dict[str, bool],
    libraries: dict[str, str],
    stale_lists: list[str],
    tag_tables: Path | None = None,
    table8: Path | None = None,
    **_: Any,
) -> Files:
    results, has = Path(folders["results"]), Contents(*contents)
    published.withdraw(results, stale_lists)
    records = Records(
        tag_ap=read_frame("tag_ap", rankings),
        concepts=read_frame("concepts", diagnostics),
        baselines=read_frame("baselines", recipes),
        cross_domain=read_frame("ap", cross_evaluations),
        cross_domain_baseline=read_frame("cross_domain_baseline", cross_baseline),
        **{kind: read_frame(kind, evaluations) for kind in ("ap", "controls", "feature_ap")},
    )
    settings_file = f"{without_place(str(results))}/{write_settings.NAME}"
    facts = Run(
        date=datetime.now(UTC).date().isoformat(),
        command=shlex.join(["tagsvm", "study", "--configfile", settings_file]),
        commit=provenance.commit(Path(folders["workflow"])),
        similarity=similarity,
        datasets=_datasets(job, run_facts.pop("features")),
        inputs=provenance.input_files([tag_inputs, feature_inputs]),
        versions=provenance.versions(libraries),
        times=provenance.times(benchmarks),
        **run_facts,
    )
    tables = [path.read_text("utf-8") for path in (tag_tables, *map_tables, table8) if path]
    figures = {name: (results / name).read_bytes() for name in figure_files(has)}
    return write_report(records, as_labels(labels), has, tables, figures, facts)
