"""What the rules are written with. A stage stands for one rule's jobs, and an edge for one of its inputs.

An output's name ends in a digest of the step's code and libraries, the settings that it uses, the files
that it reads from outside and its inputs' digests. So an output that exists is current.
"""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake.ioflags import update

from tagsvm.study import costs
from tagsvm.study.digests import digest
from tagsvm.study.job import Job, Source
from tagsvm.study.settings.job_settings import JobSettings

if TYPE_CHECKING:
    from tagsvm.study.plan import Plan


@dataclass(frozen=True)
class Edge:
    """The outputs of a stage that a rule reads. Wildcards that are not given are the reading job's own."""

    stage: "Stage"
    fixed: dict[str, Any] = field(default_factory=dict)
    over: dict[str, str] = field(default_factory=dict)  # for a wildcard, the setting that lists its values
    when: str | None = None  # a setting that must be true
    only_waits: bool = False

    def jobs(self, reader: JobSettings) -> list[tuple[dict[str, Any], "PlannedJob"]]:
        """The jobs that make the outputs, each after its wildcards."""
        if self.when and not attrgetter(self.when)(reader):
            return []
        found = [JobSettings(reader.study, reader.wildcards | self.fixed)]
        for wildcard, setting in self.over.items():
            found = [narrower for one in found for narrower in one.split(wildcard, setting)]
        return [(one.wildcards, self.stage.job_for(one)) for one in found]


@dataclass(eq=False)
class Stage:
    """A rule's step (`module:function` in `steps/`), and the `JobSettings` that the step is called with."""

    plan: "Plan"
    rule: str
    step: str
    uses: Sequence[str] = ()
    cost: Callable[[JobSettings], costs.Cost] = costs.light
    from_plan: Sequence[str] = ()  # further arguments, which cannot change the result
    code_decides: bool = True

    def __post_init__(self) -> None:
        self.edges: dict[str, Edge] = {}
        self.patterns: list[str] = []
        self.label = self.rule  # the wildcards, as they stand in the names of outputs and logs
        self.publishes = False
        self._jobs: dict[tuple[Any, str], PlannedJob] = {}

    def reads(self, **edges: Edge) -> Callable[[Any], list[str]]:
        """For `input:`. The step gets each edge's paths under its name."""
        self.edges = edges
        return lambda wildcards: self.plan.inputs_of(self.find(wildcards))

    def intermediate(self, label: str) -> str:
        """For `output:`, a file in the results' folder work/."""
        self.label = label
        self.patterns = [f"{self.plan.run.work_dir / self.rule / label}.{{digest}}.h5"]
        return self.patterns[0]

    def prepared(self, label: str, suffix: str = ".h5") -> Any:
        """For `output:`, a file that studies share. Snakemake must not delete it while another reads it."""
        self.label = label
        self.patterns = [f"{self.plan.run.prepared_dir / self.rule / label}.{{digest}}{suffix}"]
        return update(self.patterns[0])

    def results(self, *names: str, label: str | None = None) -> list[Any]:
        """For `output:`, files under fixed names. The job replaces them itself, if they are ours."""
        self.label = label or self.label
        self.publishes = True
        self.patterns = [str(self.plan.run.results_dir / name) for name in names]
        return list(map(update, self.patterns))

    def file(self, when: str | None = None, **wildcards: Any) -> Edge:
        """One output of this stage."""
        return Edge(self, fixed=wildcards, when=when)

    def each(self, when: str | None = None, **settings: str) -> Edge:
        """An output for each value of some wildcards. The wildcard `variant` changes the settings."""
        return Edge(self, over=settings, when=when)

    def finished(self) -> Edge:
        """A stage to wait for, whose output decides nothing."""
        return Edge(self, only_waits=True)

    def _beside_logs(self, suffix: str) -> str:
        name = self.label + (".{digest}" if self.patterns and not self.publishes else "")
        return f"{self.plan.run.work_dir / 'logs' / self.rule / name}{suffix}"

    @property
    def log(self) -> str:
        return self._beside_logs(".log")

    @property
    def benchmark(self) -> str:
        return self._beside_logs(".tsv")

    def threads(self, wildcards: Any) -> int:
        return self.cost(self.find(wildcards).settings).threads

    @property
    def resources(self) -> dict[str, Callable[..., int]]:
        """Memory and minutes, both doubled at each retry."""

        def memory(wildcards: Any, attempt: int) -> int:
            wrappers = costs.WRAPPERS_MB if self.plan.workflow.non_local_exec else 0
            return (self.cost(self.find(wildcards).settings).memory_mb + wrappers) * 2 ** (attempt - 1)

        def minutes(wildcards: Any, threads: int, attempt: int) -> int:
            expected = self.cost(self.find(wildcards).settings).seconds / threads / 60
            return (costs.START_UP_MINUTES + math.ceil(costs.SLOW_NODE * expected)) * 2 ** (attempt - 1)

        return {"mem_mb": memory, "runtime": minutes}

    def job(self, wildcards: Any, input: Any) -> list[str]:
        """For `params:`. Taking `input` keeps Snakemake from comparing it between runs."""
        job = self.find(wildcards)
        length = "short" if job.is_short else "long"
        if self.plan.workflow.dryrun:
            return [length, "RUN.json", "JOB.json"]
        return [length, str(self.plan.run_file), str(self.plan.job_file(job))]

    def job_for(self, settings: JobSettings) -> "PlannedJob":
        own = {name: value for name, value in settings.wildcards.items() if f"{{{name}}}" in self.label}
        # Fixed names belong to the settings as they are, and to no variant.
        study = self.plan.study if self.publishes else settings.study
        key = (study, self.label.format(**own))
        if key not in self._jobs:
            self._jobs[key] = PlannedJob(self, JobSettings(study, own))
        return self._jobs[key]

    def find(self, wildcards: Any) -> "PlannedJob":
        """The job that Snakemake asks about."""
        if "digest" in (given := dict(wildcards.items())):
            return self.plan.job_with_digest(given["digest"])
        return self.job_for(JobSettings(self.plan.study, given))


def _content(value: Any, with_place: bool) -> Any:
    if isinstance(value, Source):
        return vars(value) if with_place else value.fingerprint
    return value.model_dump()


@dataclass(eq=False)
class PlannedJob:
    """One job of a stage, under one variant of the settings."""

    stage: Stage
    settings: JobSettings

    @cached_property
    def parents(self) -> dict[str, list[tuple[dict[str, Any], "PlannedJob"]]]:
        return {name: edge.jobs(self.settings) for name, edge in self.stage.edges.items()}

    @cached_property
    def _read(self) -> dict[str, list["PlannedJob"]]:
        read = [name for name, edge in self.stage.edges.items() if not edge.only_waits]
        return {name: [job for _, job in self.parents[name]] for name in read}

    @cached_property
    def arguments(self) -> dict[str, Any]:
        return {name.rpartition(".")[2]: attrgetter(name)(self.settings) for name in self.stage.uses}

    @cached_property
    def own_digests(self) -> dict[str, str]:
        """All but the intermediate inputs, of which an entry depends on single entries."""
        stage, prepared = self.stage, self.stage.plan.run.prepared_dir
        content = partial(_content, with_place=stage.publishes)
        digests = {name: digest(value, default=content) for name, value in self.arguments.items()}
        for name, jobs in self._read.items():
            if jobs and Path(jobs[0].outputs[0]).parents[1] == prepared:
                digests[name] = digest([job.digest for job in jobs])
        return digests | ({"code": stage.plan.code_digest(stage.step)} if stage.code_decides else {})

    @cached_property
    def digest(self) -> str:
        stage = self.stage
        parents = {name: [job.digest for job in jobs] for name, jobs in self._read.items()}
        label = stage.label.format(**self.settings.wildcards)
        names = [Path(pattern).name for pattern in stage.patterns]
        found = digest(stage.step, label, names, self.own_digests, parents)
        stage.plan.by_digest[found] = self
        return found

    @property
    def is_short(self) -> bool:
        """Never with plugins: their time is unknown, and in a fork they would share its random state."""
        has_plugins = bool(self.settings.study.settings.plugins)
        return not has_plugins and self.stage.cost(self.settings).seconds < costs.SHORT_SECONDS

    def fill(self, pattern: str) -> str:
        return pattern.format(digest=self.digest, **self.settings.wildcards)

    @property
    def name(self) -> str:
        return self.fill(self.stage.label + ".{digest}")

    @property
    def list_name(self) -> str:
        """Of the list that names the results which the job wrote."""
        return f"{self.stage.rule}-{self.name}"

    @cached_property
    def outputs(self) -> list[str]:
        return list(map(self.fill, self.stage.patterns))

    def as_json(self) -> str:
        stage = self.stage
        paths = {name: [job.outputs[0] for job in jobs] for name, jobs in self._read.items()}
        lists = {name: found for name, found in paths.items() if stage.edges[name].over}
        job = Job(
            rule=stage.rule,
            name=self.name,
            step=stage.step,
            wildcards=dict(sorted(self.settings.wildcards.items())),
            inputs={name: found[0] for name, found in paths.items() if found} | lists,
            input_wildcards={name: [wildcards for wildcards, _ in self.parents[name]] for name in lists},
            arguments=self.arguments | {name: getattr(stage.plan, name) for name in stage.from_plan},
            digests=self.own_digests,
            outputs=self.outputs,
            publishes=stage.publishes,
        )
        fields = {name: value for name, value in vars(job).items() if name != "output"}
        return json.dumps(fields, default=partial(_content, with_place=True))
