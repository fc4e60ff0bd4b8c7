"""The jobs that write results under fixed names."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tagsvm.study.job import Job
from tagsvm.study.planning.builder import Builder
from tagsvm.study.planning.cross_domain import CrossDomainJobs
from tagsvm.study.planning.experiments import Experiments
from tagsvm.study.planning.scope import ALL_SETTINGS, DETECTOR_SETTINGS, TAG_SETTINGS, scope
from tagsvm.study.settings import Settings

PAPER_GRID = {
    ("nuswide", 2000): "table4",
    ("mirflickr", 2000): "table5",
    ("mirflickr", 4000): "table6",
    ("mirflickr", 6000): "table7",
}


def _table_files(*names: str) -> list[str]:
    return [f"tables/{name}.{suffix}" for name in names for suffix in ("csv", "md", "tex")]


def _map_table_name(dataset: str, n: int) -> str:
    return PAPER_GRID.get((dataset, n), f"map_{dataset}_n{n}")


def _stamps(jobs: Iterable[Job]) -> list[str]:
    return [job.stamp for job in jobs if job.stamp]


@dataclass
class _Publication:
    builder: Builder
    settings: Settings
    studies: dict[str, Experiments]
    cross_domain: CrossDomainJobs | None
    checks: dict[str, Job]

    def _add(self, name: str, module: str, inputs: dict, params: dict, **options: Any) -> Job:
        return self.builder.add(
            f"write_{name}", name, f"tagsvm.report.{module}:run", inputs, params, **options
        )

    @property
    def _tag_results(self) -> dict[str, list[Job]]:
        return {
            "rankings": [study.tag_ranking for study in self.studies.values()],
            "diagnostics": [study.diagnostics for study in self.studies.values()],
        }

    @property
    def _evaluations(self) -> list[Job]:
        return [job for study in self.studies.values() for job in study.evaluations()]

    @property
    def _grid(self) -> list[tuple[str, Experiments, int]]:
        return [
            (_map_table_name(name, n), one, n)
            for name, one in self.studies.items()
            for n in sorted(one.sizes)
        ]

    def collections(self) -> list[Job]:
        """tag_ap.csv, concepts.csv and ap.csv."""
        rankings, diagnostics = self._tag_results.values()
        jobs = []
        for kind, parts, check, target in (
            ("tag_ap", rankings, "tags", "tags"),
            ("concepts", diagnostics, "tags", "tags"),
            ("ap", self._evaluations, "features", "ap"),
        ):
            inputs = {"parts": parts, "checked": self.checks[check]}
            jobs.append(
                self.builder.add(
                    f"collect_{kind}", kind, "collect:run", inputs, {"kind": kind}, results=[f"{kind}.csv"]
                )
            )
            self.builder.target(target, jobs[-1])
        return jobs

    def tables(self) -> list[Job]:
        """The paper's tables, each with a target of its own."""
        for number in range(1, 9):
            self.builder.target(f"table{number}")
        scopes = {name: scope(study, TAG_SETTINGS) for name, study in self.studies.items()}
        files = _table_files("table1", "table2", "table3", "thresholds")
        tags = self._add("tag_tables", "tables.tags", self._tag_results, {"scopes": scopes}, results=files)
        for target in ("table1", "table2", "table3", "tags"):
            self.builder.target(target, tags)
        jobs = {}
        for name, study, n in self._grid:
            inputs, params = {"evaluations": study.evaluations(n)}, {"scope": scope(study, DETECTOR_SETTINGS)}
            jobs[name] = self._add(name, "tables.detectors", inputs, params, results=_table_files(name))
        if self.cross_domain:
            wanted = self.settings.cross_domain
            jobs["table8"] = self._add(
                "table8",
                "tables.cross_domain",
                {"evaluations": self.cross_domain.evaluations, "baseline": self.cross_domain.baseline},
                {"source": wanted.source, "scope": scope(self.studies[wanted.target], DETECTOR_SETTINGS)},
                results=_table_files("table8"),
            )
        for name in jobs.keys() & self.builder.plan.targets.keys():
            self.builder.target(name, jobs[name])
        return [tags, *jobs.values()]

    def report(self, before: list[Job]) -> Job:
        """The last job of a run."""
        inputs = {**self._tag_results, "evaluations": self._evaluations}
        planned = [Path(stamp).name for stamp in _stamps(self.builder.plan.jobs.values())]
        params = {
            "scopes": {name: scope(study, ALL_SETTINGS) for name, study in self.studies.items()},
            "grid": [(name, study.dataset.name, n) for name, study, n in self._grid],
            "planned": planned,
        }
        return self._add(
            "report", "page.step", inputs, params, after=_stamps(before), results=["summary.txt"]
        )


def plan_publication(
    builder: Builder,
    settings: Settings,
    studies: dict[str, Experiments],
    cross_domain: CrossDomainJobs | None,
    checks: dict[str, Job],
) -> None:
    """Add the result files and their targets."""
    publication = _Publication(builder, settings, studies, cross_domain, checks)
    collections, tables = publication.collections(), publication.tables()
    report = publication.report([*collections, *tables])
    builder.target("tables", *tables)
    builder.target("report", report)
    builder.target("all", *collections, *tables, report)
