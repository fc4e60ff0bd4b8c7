"""A study's jobs, frozen when a run starts. Jobs read this, not the settings, which may change."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from tagsvm.data.files import write_text
from tagsvm.study.digests import digest
from tagsvm.study.job import Job

PLAN_VARIABLE = "TAGSVM_PLAN"  # names the plan of the run, in STATE_DIR
STATE_DIR = Path(".snakemake/tagsvm")
DIGEST_STORE = STATE_DIR / "digests.json"


def flatten(value: Any) -> Iterator[Any]:
    """The leaves of nested lists and mappings."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from flatten(item)
    else:
        yield value


def products(job: Job) -> list[str]:
    """Every file that a job leaves, but for its log."""
    return [*job.outputs, *filter(None, [job.stamp])]


def needs(job: Job) -> list[str]:
    """Every file that a job waits for."""
    return [*flatten(job.inputs), *job.after]


@dataclass
class Plan:
    """The jobs by `rule/name`, and for each target the files that it stands for."""

    work_dir: str
    prepared_dir: str
    jobs: dict[str, Job] = field(default_factory=dict)
    targets: dict[str, list[str]] = field(default_factory=dict)
    _makers: dict[str, Job] = field(default_factory=dict)

    def add(self, job: Job) -> Job:
        """Add a job, unless the same one is there. Returns the one in the plan."""
        job = self.jobs.setdefault(f"{job.rule}/{job.name}", job)
        self._makers.update(dict.fromkeys(products(job), job))
        return job

    def makers(self, files: list[str]) -> list[Job]:
        """The job that makes each file."""
        return [self._makers[path] for path in files]

    def jobs_behind(self, files: list[str]) -> list[Job]:
        """The jobs that make these files, and all that those wait for, as far as they are planned."""
        found: dict[str, Job] = {}
        waiting = list(files)
        while waiting:
            if (job := self._makers.get(waiting.pop())) and job.log not in found:
                found[job.log] = job
                waiting += needs(job)
        return list(found.values())

    def save(self) -> Path:
        """Store the plan under its own digest."""
        content = json.dumps([self.work_dir, self.prepared_dir, self.jobs, self.targets], default=vars)
        path = STATE_DIR / f"plan-{digest(content)}.json"
        if not path.exists():
            write_text(path, content)
        return path

    @classmethod
    def load(cls, path: Path) -> Self:
        """The plan of `save`."""
        work_dir, prepared_dir, jobs, targets = json.loads(path.read_bytes())
        plan = cls(work_dir, prepared_dir, targets=targets)
        for fields in jobs.values():
            plan.add(Job(**fields))
        return plan
