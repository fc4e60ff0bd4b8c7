"""What the Snakefile's rules ask of a plan."""

import math
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from tagsvm.data.files import write_text
from tagsvm.errors import InputError
from tagsvm.study import recovery
from tagsvm.study.digests import SOURCE_ROOT, digest
from tagsvm.study.job import Job
from tagsvm.study.plan import PLAN_VARIABLE, STATE_DIR, Plan, needs, products

# Newer than any result. As an input, it makes Snakemake redo an outdated result that has a fixed name.
NOW = STATE_DIR / "now"

SLOW_NODE = 4  # how much slower than the measured machine a cluster's node may be
START_UP_MINUTES = 5
WRAPPERS_MB = 300  # on a node, up to two Snakemake processes stand around the job and count towards its limit


@contextmanager
def plain_errors() -> Iterator[None]:
    """Stop Snakemake with a message, not a traceback, on bad input or a full disk."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


def current_plan(config: dict[str, Any], config_files: Sequence[Path], on_cluster_node: bool) -> Path:
    """Plan the study; on a cluster's node, find the plan that the job was submitted with."""
    if on_cluster_node:
        stored = STATE_DIR / os.environ[PLAN_VARIABLE]
        recovery.refuse_if_superseded(Plan.load(stored))
        return stored
    from tagsvm.study.planning.planner import make_plan
    from tagsvm.study.validation import checked_settings

    plan = make_plan(checked_settings(config, config_files))
    stored = plan.save()
    os.environ[PLAN_VARIABLE] = stored.name
    write_text(NOW, str(time.time_ns()))
    recovery.forget_dead_runs(plan)
    return stored


def start_run(plan: Plan, on_cluster: bool) -> None:
    """Call before the first job starts."""
    # Snakemake puts this path into job scripts without quotes.
    if on_cluster and shlex.quote(sys.executable) != sys.executable:
        raise InputError(
            f"Snakemake cannot start '{sys.executable}' on a cluster. "
            "Install tagsvm in an environment whose path has no spaces or special characters."
        )
    recovery.claim(plan)


def job_environment(workflow_dir: Path, in_conda: bool, on_cluster_node: bool) -> dict[str, str]:
    """The variables that the rules' commands read, so that jobs run the code that made the plan."""
    source = workflow_dir / "src"
    if in_conda and not source.is_dir():
        # The installed package alone: the libraries beside it would hide conda's.
        source = STATE_DIR.absolute() / f"code-{digest(str(SOURCE_ROOT))}"
        source.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            (source / "tagsvm").symlink_to(SOURCE_ROOT / "tagsvm")
    inherited = None if in_conda else os.environ.get("PYTHONPATH")
    return {
        "TAGSVM_PYTHON": "python" if in_conda else sys.executable,
        "TAGSVM_PYTHONPATH": os.pathsep.join(filter(None, [str(source), inherited])),
        "TAGSVM_PLACE": "cluster" if on_cluster_node else "local",
        # Snakemake does not quote the paths of the generic profile's commands, so they go by name.
        "PATH": os.pathsep.join([*os.get_exec_path(), str(workflow_dir / "workflow/profiles/generic/bin")]),
        **({"PYTHONDONTWRITEBYTECODE": "1"} if on_cluster_node else {}),
    }


class Wiring:
    """Gives rules their files and resources. A rule with many jobs has the wildcard `job`."""

    def __init__(self, plan_file: Path, on_cluster: Callable[[], bool] = lambda: False) -> None:
        """Snakemake chooses its executor only after reading the rules, so `on_cluster` is asked later."""
        self.plan, self._on_cluster = Plan.load(plan_file), on_cluster
        self._by_rule: dict[str, list[Job]] = {}
        for job in self.plan.jobs.values():
            self._by_rule.setdefault(job.rule, []).append(job)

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
            wrappers = WRAPPERS_MB if self._on_cluster() else 0
            return (self._job(rule, wildcards).memory_mb + wrappers) * 2 ** (attempt - 1)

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
