"""What a step is told about the job that runs it. Jobs are stored as JSON, so every field is plain data."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tagsvm.study.digests import digest


@dataclass(frozen=True)
class Source:
    """Something that a job reads from outside the workflow. `sources.py` lists the kinds."""

    kind: str
    place: str
    names: list[str]
    fingerprint: str


@dataclass
class Job:
    """The step is called as `step(job, **inputs, **arguments)`."""

    rule: str
    name: str  # the wildcards' values, then the digest of all that decides the outputs
    step: str  # module:function
    wildcards: dict[str, Any]
    inputs: dict[str, Any]  # a path, or a list of paths
    input_wildcards: dict[str, list[dict[str, Any]]]
    arguments: dict[str, Any]
    digests: dict[str, str]  # of the code, each prepared input and each argument
    outputs: list[str]
    publishes: bool  # whether the outputs have fixed names, and the step returns their content
    # Set as the job starts:
    threads: int = 1
    output: Path = Path()  # where the step writes an intermediate file
    earlier: list[Path] = field(default_factory=list)  # this job's files under other digests

    def labelled(self, name: str) -> list[tuple[dict[str, Any], Path]]:
        """The files of one input, each after its wildcards."""
        return list(zip(self.input_wildcards[name], map(Path, self.inputs[name]), strict=True))

    def key(self, *parts: Any, without: Collection[str] = ()) -> str:
        """An entry's key. `parts` must cover the entries that it reads, and the arguments `without`."""
        shared = {name: value for name, value in self.digests.items() if name not in without}
        return digest(shared, self.wildcards, parts)
