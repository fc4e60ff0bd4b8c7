"""What a step is told about the job that runs it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Job:
    """One run of a step. A plan is stored as JSON, so every field is plain data."""

    rule: str
    name: str  # ends in the digest of everything that decides the outputs
    step: str  # module:function
    basis: str  # that digest without the concepts
    outputs: list[str]
    log: str
    inputs: dict[str, Any] = field(default_factory=dict)  # argument: a path, or a list or mapping of paths
    params: dict[str, Any] = field(default_factory=dict)
    concepts: dict[str, list[str]] = field(default_factory=dict)
    after: list[str] = field(default_factory=list)  # files to wait for, which decide nothing
    sources: list[tuple[list[str], str]] = field(default_factory=list)  # each with its fingerprint
    code: dict[str, Any] = field(default_factory=dict)  # its files and their digest
    stamp: str | None = None  # for outputs under fixed names: exists while they are current
    threads: int = 1
    seconds: float = 0
    memory_mb: int = 0

    @property
    def output(self) -> Path:
        return Path(self.outputs[0])
