"""A run's stages and targets, and which of their files Snakemake should take for current."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.settings.enums import RerunTrigger

from tagsvm.data import published
from tagsvm.data.files import write_text
from tagsvm.errors import InputError
from tagsvm.study.digests import FileDigests, code_digest, digest, libraries, step_file
from tagsvm.study.job import Source
from tagsvm.study.run import DIGEST_STORE, STATE_DIR, Run
from tagsvm.study.settings.job_settings import JobSettings
from tagsvm.study.settings.model import Settings
from tagsvm.study.settings.study import Study
from tagsvm.study.sources import fingerprint
from tagsvm.study.stages import Edge, PlannedJob, Stage

# Written as each run begins. As an input, it makes Snakemake redo an outdated result that has a fixed name.
NOW = STATE_DIR / "now"


@contextmanager
def plain_errors() -> Iterator[None]:
    """Stop Snakemake with a message, not a traceback, on bad input or a full disk."""
    try:
        yield
    except (InputError, OSError) as error:
        raise SystemExit(f"Error: {error}") from None


def behind(jobs: Iterable[PlannedJob]) -> list[PlannedJob]:
    """These jobs and all that they wait for, each once."""
    found = list({job.digest: job for job in jobs}.values())
    seen = {job.digest for job in found}
    for job in found:
        for _, parent in (pair for pairs in job.parents.values() for pair in pairs):
            if parent.digest not in seen:
                seen.add(parent.digest)
                found.append(parent)
    return found


class Plan:
    """`workflow` is Snakemake's. It learns most of its options only after it has read the rules."""

    def __init__(self, run: Run, workflow_dir: Path, workflow: Any) -> None:
        self.run = run
        self.workflow = workflow
        self.by_digest: dict[str, PlannedJob] = {}
        self.targets: dict[str, tuple[list[Edge], Collection[Stage]]] = {}
        self._content = FileDigests(DIGEST_STORE)
        self.code_digest = cache(lambda step: code_digest(step_file(step), self._content))
        self.study = Study(Settings.model_validate(run.settings), cache(self._source), workflow_dir)

    def _source(self, kind: str, place: str | Path, *names: str) -> Source:
        found = fingerprint(kind, Path(place), names, self._content, self.run.download_id)
        return Source(kind, str(place), list(names), found)

    @property
    def _is_forced(self) -> bool:
        wanted = self.workflow.dag_settings
        return bool(wanted and (wanted.forcerun or wanted.forceall or wanted.forcetargets))

    @property
    def _ignores_dates(self) -> bool:
        """Not if a job may rerun for another reason, since that would be hidden from the jobs after it."""
        return set(self.workflow.rerun_triggers) == {RerunTrigger.MTIME} and not self._is_forced

    @cached_property
    def run_file(self) -> Path:
        """The file from which a job learns of its run. On a node, every job counts as forced."""
        if not self.workflow.remote_exec:
            self.run.forced = self._is_forced
            self.run.save()
        return self.run.file

    def stage(self, rule: str, step: str, **options: Any) -> Stage:
        return Stage(self, rule, step, **options)

    def target(self, name: str, edges: list[Edge], only: Collection[Stage]) -> Callable[[Any], list[str]]:
        """For the `input:` of a target: these edges, and all jobs of the stages `only` that `all` needs."""
        self.targets[name] = (edges, only)

        @plain_errors()
        def files(_: Any) -> list[str]:
            jobs = self.jobs_of(name)
            # Snakemake stops looking past a job that it reruns, so the target must meet each one itself.
            results = [job for job in behind(jobs) if job.stage.publishes]
            self._refuse_foreign(results)
            self._content.save()
            return list(dict.fromkeys(path for job in (*jobs, *results) for path in job.outputs))

        return files

    def jobs_of(self, target: str) -> list[PlannedJob]:
        edges, stages = self.targets[target]
        jobs = [job for edge in edges for _, job in edge.jobs(JobSettings(self.study, {}))]
        return jobs + [job for job in (self._jobs_in_use([]) if stages else ()) if job.stage in stages]

    def _jobs_in_use(self, further: Iterable[str]) -> list[PlannedJob]:
        targets = ["all", *(name for name in further if name != "sweep" or self.study.settings.sweep)]
        return behind(job for name in targets for job in self.jobs_of(name))

    @plain_errors()
    def job_with_digest(self, wanted: str) -> PlannedJob:
        """A cluster's node asks for one job, before any target has been planned."""
        for further in ([], ["sweep"], ["sensitivity"]):
            if wanted not in self.by_digest:
                self._jobs_in_use(further)
        if wanted not in self.by_digest:
            raise InputError("The code or an input changed since this run began. Run the same command again.")
        return self.by_digest[wanted]

    @cached_property
    def _our_files(self) -> set[Path]:
        return published.our_files(self.run.results_dir)

    def _refuse_foreign(self, jobs: list[PlannedJob]) -> None:
        """Before any job, and before --delete-all-output."""
        paths = [Path(path) for job in jobs for path in job.outputs]
        published.refuse_foreign(self.run.results_dir, paths, self._our_files)

    def is_done(self, job: PlannedJob) -> bool:
        if "stale_lists" in job.stage.from_plan and self.stale_lists:
            return False
        if job.stage.publishes:
            return published.is_published(self.run.results_dir, job.list_name)
        return bool(job.outputs) and Path(job.outputs[0]).exists()

    @plain_errors()
    def inputs_of(self, job: PlannedJob) -> list[str]:
        """The job's inputs, marked `ancient` where their dates must not count."""
        edges, is_done = job.stage.edges, self.is_done(job)
        only_waits = {
            parent.outputs[0]: edges[name].only_waits for name in edges for _, parent in job.parents[name]
        }
        if job.stage.publishes:
            self._refuse_foreign([job])
            if not is_done:
                self._refuse_future(job)
                return [*only_waits, str(NOW)]
            only_waits[str(NOW)] = True
        if self._ignores_dates:
            # Making a missing input again would otherwise redo the finished job as well.
            return [ancient(path) for path in only_waits if not is_done or Path(path).exists()]
        return [ancient(path) if waits else path for path, waits in only_waits.items()]

    def _refuse_future(self, job: PlannedJob) -> None:
        paths = list(map(Path, job.outputs))
        if all(path.exists() and path.stat().st_mtime > time.time() for path in paths):
            raise InputError(f"{paths[0]} is outdated, but its date lies in the future. Delete it.")

    @plain_errors()
    def job_file(self, job: PlannedJob) -> Path:
        """The file from which `run_job` reads the job."""
        content = job.as_json()
        path = STATE_DIR / job.stage.rule / f"{digest(content)}.json"
        if not path.exists():
            write_text(path, content, durable=False)
        return path

    # What steps may ask for with `from_plan`:

    @property
    def downloads(self) -> dict[str, Any]:
        wanted = self.study.settings.downloads.model_dump(exclude={"skip_missing"})
        return wanted | {"run_id": self.run.download_id}

    @property
    def folders(self) -> dict[str, str]:
        folders = {
            "results": self.run.results_dir,
            "work": self.run.work_dir,
            "prepared": self.run.prepared_dir,
            "workflow": self.study.workflow_dir,
        }
        return {name: str(path) for name, path in folders.items()}

    @property
    def benchmarks(self) -> dict[str, bool]:
        """Each job's benchmark file, and whether the job is long."""
        return {job.fill(job.stage.benchmark): not job.is_short for job in self._jobs_in_use([])}

    @property
    def libraries(self) -> dict[str, str]:
        steps = {job.stage.step for job in self._jobs_in_use([]) if job.stage.code_decides}
        return dict(sorted(pair for step in steps for pair in libraries(step_file(step)).items()))

    @cached_property
    def stale_lists(self) -> list[str]:
        """The lists of results that other settings gave. A sweep is planned only if one has run."""
        lists = published.list_names(self.run.results_dir) or {published.UNLISTED}
        further = [name for name in ("sweep", "sensitivity") if any(f"_{name}-" in one for one in lists)]
        return sorted(lists - {job.list_name for job in self._jobs_in_use(further)})

    @property
    def digests_in_use(self) -> list[str]:
        return [job.digest for job in self._jobs_in_use(["sweep", "sensitivity"])]
