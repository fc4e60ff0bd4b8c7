"""What the Snakefile's rules ask of a plan."""

import math
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from tagsvm.data.files import write_text
from tagsvm.study.job import Job
from tagsvm.study.plan import PLAN_VARIABLE, STATE_DIR, Plan, needs, products

# Newer than any result. As an input, it makes Snakemake redo an outdated result that has a fixed name.
NOW = STATE_DIR / "now"

SLOW_NODE = 4  # how much slower than the measured machine a cluster's node may be
START_UP_MINUTES = 5


def current_plan(config: dict[str, Any], config_files: Sequence[Path], on_cluster_node: bool) -> Path:
    """Plan the study; on a cluster's node, find the plan that the job was submitted with."""
    if not on_cluster_node:
        from tagsvm.study.planning.planner import make_plan
        from tagsvm.study.validation import checked_settings

        os.environ[PLAN_VARIABLE] = make_plan(checked_settings(config, config_files)).save().name
        write_text(NOW, str(time.time_ns()))
    return STATE_DIR / os.environ[PLAN_VARIABLE]


class Wiring:
    """Gives rules their files and resources. A rule with many jobs has the wildcard `job`."""

    def __init__(self, plan_file: Path) -> None:
        self.plan = Plan.load(plan_file)
        self._by_rule: dict[str, list[Job]] = {}
        for job in self.plan.jobs.values():
            self._by_rule.setdefault(job.rule, []).append(job)

    def __contains__(self, rule: str) -> bool:
        return rule in self._by_rule

    def rules(self, prefix: str) -> list[str]:
        """The planned rules whose names start so."""
        return [rule for rule in self._by_rule if rule.startswith(prefix)]

    def _job(self, rule: str, wildcards: Any) -> Job:
        return self.plan.jobs[f"{rule}/{wildcards.job}"] if wildcards else self._by_rule[rule][0]

    def inputs(self, rule: str) -> Callable[[Any], list[str]]:
        """A finished job's inputs are ancient: its digest says that it is current, whatever the dates."""

        def files(wildcards: Any) -> list[str]:
            job = self._job(rule, wildcards)
            paths = list(dict.fromkeys([*needs(job), *([str(NOW)] if job.stamp else [])]))
            return list(map(ancient, paths)) if all(map(os.path.exists, products(job))) else paths

        return files

    def outputs(self, rule: str) -> list[str]:
        """The files of a rule that has one job."""
        return products(self._by_rule[rule][0])

    def log(self, rule: str) -> str:
        """The log of a rule that has one job."""
        return self._by_rule[rule][0].log

    def threads(self, rule: str) -> Callable[[Any], int]:
        return lambda wildcards: self._job(rule, wildcards).threads

    def resources(self, rule: str) -> dict[str, Callable[..., int]]:
        """Memory and minutes, both doubled at each retry."""

        def memory(wildcards: Any, attempt: int) -> int:
            return self._job(rule, wildcards).memory_mb * 2 ** (attempt - 1)

        def minutes(wildcards: Any, threads: int, attempt: int) -> int:
            expected = self._job(rule, wildcards).seconds / threads / 60
            return (START_UP_MINUTES + math.ceil(SLOW_NODE * expected)) * 2 ** (attempt - 1)

        return {"mem_mb": memory, "runtime": minutes}

    def target(self, name: str) -> list[str]:
        """A target's files, and those behind them that exist.

        Snakemake stops looking past a job that it reruns. If ancient inputs then cut that job off from the
        target, the rest of the work would be left out.
        """
        files = self.plan.targets[name]
        behind = [path for job in self.plan.jobs_behind(files) for path in products(job)]
        wanted = [path for job in self.plan.makers(files) for path in products(job)]
        return list(dict.fromkeys([*wanted, *filter(os.path.exists, behind)]))
