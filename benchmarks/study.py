"""The demo, and the whole study on the full-size rehearsal: time and memory.

If TAGSVM_BENCH_RELEASE names the `tagsvm` command of another release, that is timed in the same run.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import yaml

from benchmarks import rehearsal
from devtools.plans import planned_jobs
from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.official.datasets import OFFICIAL

CORES = 2
OURS = [sys.executable, "-m", "tagsvm"]
RELEASE = os.environ.get("TAGSVM_BENCH_RELEASE")
NO_CONTROLS = ("--config", "controls=false")


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process


def run(command: list[str], *arguments: str) -> Measured:
    # The other release must not import this one.
    environment = os.environ | ({} if command is OURS else {"PYTHONPATH": ""})
    start = time.perf_counter()
    with Path("study.log").open("a") as log:
        words = [*command, "study", "--cores", str(CORES), *arguments]
        process = subprocess.Popen(words, stdout=log, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The study failed: see {Path('study.log').absolute()}.")
    return Measured(
        time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    )


def afresh(command: list[str], *arguments: str) -> Measured:
    for folder in ("data/prepared", "data/demo", "results", ".snakemake"):
        shutil.rmtree(folder, ignore_errors=True)
    return run(command, *arguments)


def show(what: str, ours: Measured, theirs: Measured | None = None) -> None:
    beside = (
        f"; {ours.seconds / theirs.seconds:.2f} of the release's {theirs.seconds:.1f} s" if theirs else ""
    )
    print(f"{what}: {ours.seconds:.1f} s, {ours.megabytes:.0f} MB{beside}", flush=True)


def stages(config: dict) -> pd.Series:
    """Each stage's seconds times its threads, from Snakemake's benchmark files."""
    rows = []
    for job in planned_jobs(Path(), config):
        if (file := Path(job.fill(job.stage.benchmark))).exists():
            threads = min(CORES, job.stage.cost(job.settings).threads)
            stage = f"{job.stage.rule} {job.settings.wildcards.get('kernel', '')}"
            rows.append({"stage": stage, "core seconds": pd.read_table(file)["s"].sum() * threads})
    return pd.DataFrame(rows).groupby("stage")["core seconds"].sum().sort_values(ascending=False).round(1)


def edit_one_concept() -> Measured:
    """A rerun after one concept of NUS-WIDE loses a term."""
    concepts = read_concepts(OFFICIAL["nuswide"].terms)
    concepts["beach"] = concepts["beach"][:-1]
    Path("terms.yaml").write_text(yaml.safe_dump(concepts, sort_keys=False))
    return run(OURS, "--config", "nuswide.terms=terms.yaml")


def main() -> None:
    rehearsal.enter()
    release = [RELEASE] if RELEASE else None
    # The first run of each compiles its kernels, so the quickest of three counts.
    demos = [
        min(afresh(command, "--demo") for _ in range(3)) if command else None for command in (OURS, release)
    ]
    show("The demo", *demos)

    theirs = release and afresh(release)
    their_dry_run = release and min(run(release, "--dry-run", "--forceall") for _ in range(3))
    show("Archives to report, without controls", afresh(OURS, *NO_CONTROLS), theirs)
    print(stages({"controls": False}).to_string(), "\n")
    whole = afresh(OURS)
    show("Archives to report, with controls", whole, theirs)
    print(stages({}).to_string(), "\n")

    stored = sum(path.stat().st_size for top in ("data/prepared", "results") for path in Path(top).rglob("*"))
    print(f"Stored: {stored / 1e9:.1f} GB")
    flags = pd.concat(pd.read_csv(f"results/paper/{name}.csv")["flags"] for name in ("ap", "controls"))
    print(
        f"Detectors with a fit that did not converge: {flags.astype(str).str.contains('not_converged').sum()}"
    )
    show("Dry run", min(run(OURS, "--dry-run", "--forceall") for _ in range(3)), their_dry_run)
    print(f"Rerun after editing one concept: {edit_one_concept().seconds / whole.seconds:.2f} of the whole")


if __name__ == "__main__":
    main()
