"""The paper's study on the full-size rehearsal, shared by the benchmarks that measure it."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from tagsvm.data.generate.rehearsal import brown_words, write_rehearsal
from tagsvm.data.official.fetch import settle
from tagsvm.data.official.inputs import is_present, lexicon_zip_or_folder
from tagsvm.study.job import Job
from tagsvm.study.planning.planner import make_plan
from tagsvm.study.settings import Settings

CORES = 2
FOLDER = Path(os.environ.get("TAGSVM_BENCH_DIR", "results/bench")).absolute()


def enter() -> None:
    """Work in the benchmark's folder, with the generated archives, WordNet and Brown in place."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    os.chdir(FOLDER)
    data = Path("data")
    settle(data, [("wordnet", "tags"), ("brown", "tags")], [], **Settings().downloads.model_dump())
    if not all(
        is_present(data, name, part) for name in ("nuswide", "mirflickr") for part in ("tags", "features")
    ):
        write_rehearsal(data / "raw", "full", words=brown_words(lexicon_zip_or_folder(data, "brown")))


def run_study(*arguments: str) -> float:
    """The wall seconds of `tagsvm study`."""
    start = time.perf_counter()
    with Path("study.log").open("a") as log:
        command = [sys.executable, "-m", "tagsvm", "study", "--cores", str(CORES), *arguments]
        subprocess.run(command, stdout=log, stderr=log, check=True)
    return time.perf_counter() - start


def study_jobs() -> list[Job]:
    plan = make_plan(Settings())
    return plan.jobs_behind(plan.targets["all"])


def cost(job: Job) -> dict[str, Any]:
    """What a job's log says it cost. `core_seconds` counts every thread that it was given."""
    logged = json.loads(Path(job.log).read_text().splitlines()[-1])
    return logged | {"core_seconds": logged["seconds"] * logged["threads"]}
