"""Adds jobs to a plan, naming each output by the digest of all that decides it.

That is the step's code, its parameters, the content of its sources and the digests of its inputs. An
output that exists is therefore current, whatever the files' dates and whatever Snakemake remembers.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from tagsvm.study.digests import SOURCE_ROOT, FileDigests, code_digest, code_files, digest
from tagsvm.study.job import Job
from tagsvm.study.plan import Plan, flatten
from tagsvm.study.planning.costs import LIGHT, Cost
from tagsvm.study.sources import fingerprint


def _each(jobs: Any, value: Callable[[Job], Any]) -> Any:
    if isinstance(jobs, dict):
        return {key: _each(item, value) for key, item in jobs.items() if item is not None}
    return [_each(item, value) for item in jobs] if isinstance(jobs, list) else value(jobs)


@cache
def _code(step: str) -> dict[str, Any]:
    files = tuple(str(path.relative_to(SOURCE_ROOT)) for path in code_files(step.partition(":")[0]))
    return {"files": files, "digest": code_digest(files)}


class Builder:
    """Builds a `Plan`. Adding the same job twice gives the same job."""

    def __init__(self, results_dir: Path, data_dir: Path, file_digests: FileDigests) -> None:
        self.results_dir, self.data_dir = results_dir, data_dir
        self.work_dir, self.prepared_dir = results_dir / "work", data_dir / "prepared"
        self.plan = Plan(str(self.work_dir), str(self.prepared_dir))
        self.fingerprint = cache(lambda *source: fingerprint(list(source), file_digests))

    def add(
        self,
        rule: str,
        label: str,
        step: str,
        inputs: dict[str, Any] | None = None,
        params: dict[str, Any] | None = None,
        *,
        concepts: dict[str, list[str]] | None = None,
        sources: Sequence[list[str]] = (),
        unhashed: dict[str, Any] | None = None,
        after: Sequence[str] = (),
        cost: Cost = LIGHT,
        shared: bool = False,
        results: Sequence[str] = (),
    ) -> Job:
        """A job that calls `step(job, **inputs, **params, **unhashed)`.

        `inputs` holds jobs, alone or in lists and mappings; the step gets their outputs' paths. `unhashed`
        is for what cannot change the result, such as where the `sources` lie. A `shared` output goes to
        the data folder, for all studies. `results` are fixed names under the results folder, in place of
        an output named by its digest.
        """
        inputs, params, concepts = inputs or {}, params or {}, concepts or {}
        step = step if step.startswith("tagsvm.") else f"tagsvm.study.steps.{step}"
        prints = [(source, self.fingerprint(*source)) for source in sources]
        own = digest(step, _code(step)["digest"], params, [content for _, content in prints], results)
        name = f"{label}.{digest(own, concepts, _each(inputs, lambda job: job.name))}"
        folder = self.prepared_dir if shared else self.work_dir
        job = Job(
            rule=rule,
            name=name,
            step=step,
            basis=digest(own, _each(inputs, lambda job: job.basis)),
            outputs=[str(self.results_dir / path) for path in results] or [str(folder / rule / f"{name}.h5")],
            log=str(folder / "logs" / rule / f"{name}.log"),
            inputs=_each(inputs, lambda job: job.outputs[0]),
            params=json.loads(json.dumps(params | (unhashed or {}))),
            concepts=concepts,
            # An input under a fixed name is only current once its stamp exists.
            after=[*after, *filter(None, flatten(_each(inputs, lambda job: job.stamp)))],
            sources=prints,
            code=_code(step),
            stamp=str(self.work_dir / "current" / f"{rule}.{name}.json") if results else None,
            **cost._asdict(),
        )
        return self.plan.add(job)

    def target(self, name: str, *jobs: Job) -> None:
        """Let `snakemake NAME` run these jobs too."""
        self.plan.targets.setdefault(name, []).extend(job.stamp or job.outputs[0] for job in jobs)
