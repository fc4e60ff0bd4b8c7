"""The jobs that write results under fixed names."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tagsvm.study.digests import digest
from tagsvm.study.job import Job
from tagsvm.study.planning.builder import Builder
from tagsvm.study.planning.cross_domain import CrossDomainJobs
from tagsvm.study.planning.experiments import Experiments
from tagsvm.study.planning.illustration import plan_figures
from tagsvm.study.planning.scope import SECTIONS, scope
from tagsvm.study.planning.sensitivity import variants
from tagsvm.study.settings import OFFICIAL, Settings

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
    def _refined(self) -> list[Job]:
        return [study.refined for study in self.studies.values() if study.refined]

    def _scopes(self, use: str) -> dict[str, dict]:
        return {name: scope(study, use) for name, study in self.studies.items()}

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
        scopes = self._scopes("tags")
        files = _table_files("table1", "table2", "table3", "thresholds")
        tags = self._add("tag_tables", "tables.tags", self._tag_results, {"scopes": scopes}, results=files)
        for target in ("table1", "table2", "table3", "tags"):
            self.builder.target(target, tags)
        jobs = {}
        for name, study, n in self._grid:
            inputs, params = {"evaluations": study.evaluations(n)}, {"scope": scope(study, "detectors")}
            jobs[name] = self._add(name, "tables.detectors", inputs, params, results=_table_files(name))
        if self.cross_domain:
            wanted = self.settings.cross_domain
            jobs["table8"] = self._add(
                "table8",
                "tables.cross_domain",
                {"evaluations": self.cross_domain.evaluations, "baseline": self.cross_domain.baseline},
                {"source": wanted.source, "scope": scope(self.studies[wanted.target], "detectors")},
                results=_table_files("table8"),
            )
        for name in jobs.keys() & self.builder.plan.targets.keys():
            self.builder.target(name, jobs[name])
        if self._refined:
            compared = {"refined": self._refined, "evaluations": self._evaluations}
            jobs["refined"] = self._add(
                "refined", "tables.refined", compared, {}, results=_table_files("refined")
            )
        return [tags, *jobs.values()]

    def sensitivity(self) -> Job:
        """Each open choice changed alone. What a choice leaves as it is, the study's own jobs supply."""

        def results(study: Experiments) -> dict[str, Any]:
            evaluations = study.evaluations(min(study.sizes)) if study.sizes else []
            return {
                "ranking": study.tag_ranking,
                "diagnostics": study.diagnostics,
                "evaluations": evaluations,
            }

        choices = {"as set": self.settings, **variants(self.settings)}
        runs = {
            name: {choice: results(replace(study, settings=changed)) for choice, changed in choices.items()}
            for name, study in self.studies.items()
        }
        params = {"similarity": self.settings.relevance.similarity}
        files = _table_files("sensitivity", "sensitivity_diagnostics")
        return self._add("sensitivity", "tables.sensitivity", {"runs": runs}, params, results=files)

    def _settings_used(self) -> dict[str, Any]:
        """Without what cannot change a result, so that editing that reruns nothing."""
        settings = self.settings
        unused = {"downloads", "results_dir", "data_dir", *([] if self.cross_domain else ["cross_domain"])}
        used = {*self.studies, *([settings.cross_domain.source] if self.cross_domain else [])}
        values = settings.model_dump(mode="json", exclude=unused | (set(OFFICIAL) - used))
        values["collections"] = {name: one for name, one in values["collections"].items() if name in used}
        return values

    def report(self, results: list[Job], figures: Job) -> Job:
        """The last job of a run, which also clears away results that the plan does not have."""
        plan, cross_domain = self.builder.plan, self.cross_domain
        inputs = {
            **self._tag_results,
            "evaluations": self._evaluations,
            "cross_domain": cross_domain.evaluations if cross_domain else [],
            "baseline": [cross_domain.baseline] if cross_domain else [],
            "refined": self._refined,
            "figures": figures,
            "checks": list(self.checks.values()),
        }
        params = {
            "scopes": {use: self._scopes(use) for use in SECTIONS},
            "grid": [(name, study.dataset.name, n) for name, study, n in self._grid],
            "settings": self._settings_used(),
            "planned": sorted(Path(stamp).name for stamp in _stamps(plan.jobs.values())),
        }
        behind = {job.log for job in plan.jobs_behind(_stamps([*results, figures]))}
        jobs = [job for job in plan.jobs.values() if job.log in behind]
        logs: dict[str, list[str]] = {}
        for job in jobs:
            logs.setdefault(job.rule, []).append(job.log)
        return self._add(
            "report",
            "page.step",
            inputs,
            params,
            unhashed={"code": digest(sorted({job.code["digest"] for job in jobs})), "logs": logs},
            after=_stamps(results),
            results=[
                "report.html",
                "summary.txt",
                *_table_files("claims", *(["gains"] if self._grid else [])),
            ],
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
    figures = plan_figures(builder, studies, [*collections, *tables])
    sensitivity = publication.sensitivity()
    report = publication.report([*collections, *tables], figures)
    # The report clears unfinished files from tables/, so the two must not run together.
    sensitivity.after += _stamps([report])
    builder.target("tables", *tables)
    builder.target("figures", figures)
    builder.target("report", report)
    builder.target("sensitivity", sensitivity)
    builder.target("all", *collections, *tables, figures, report)
