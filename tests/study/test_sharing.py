"""A study among others: imported by another workflow, or on a machine that is not its own."""

import os
import subprocess
import sys

import pytest
import yaml

from tagsvm.study import run_job
from tests.faults.runs import QUICK, RESULTS, STUDY, Run, finish, make_study
from tests.studies import ROOT, read_result

IMPORTER = """
rule all:
    input: "best.txt"

module tagsvm:
    snakefile: {snakefile!r}
    config: config["one"]

use rule * from tagsvm as one_*

rule best:
    input: "one/ap.csv"
    output: "best.txt"
    shell: "cp {{input}} {{output}}"
"""


def test_another_workflow_imports_the_study(tmp_path):
    make_study(tmp_path)
    (tmp_path / "Snakefile").write_text(IMPORTER.format(snakefile=str(ROOT / "Snakefile")))
    command = [sys.executable, "-m", "snakemake", "--cores", "2", "--configfile", "outer.yaml"]

    def run_with(**changes):
        (tmp_path / "outer.yaml").write_text(
            yaml.safe_dump({"one": QUICK | {"results_dir": "one"} | changes})
        )
        return finish(command, tmp_path), (tmp_path / "best.txt").read_text()

    _, first = run_with()
    assert first == (tmp_path / "one/ap.csv").read_text()
    assert "Nothing to be done" in run_with()[0]
    assert run_with(seeds=[1])[1] != first
    output, again = run_with()
    assert again == first and "one_train" not in output


def test_two_studies_that_share_their_data_run_side_by_side(tmp_path):
    make_study(tmp_path)
    command = [*STUDY, "ap", "--configfile", "study.yaml", "--config"]
    with Run([*command, "results_dir=a"], tmp_path) as first:
        job = first.wait_until(lambda: first.job_process("prepare_images"), pause=0.002)
        job.suspend()  # the first has planned to prepare everything, and the second gets there before it
        try:
            finish([*command, "results_dir=b"], tmp_path)
            prepared = {path: path.stat().st_ino for path in tmp_path.glob("data/prepared/*/*.h5")}
        finally:
            job.resume()
        first.end()
    kept = {path: inode for path, inode in prepared.items() if "prepare_images" not in path.parts}
    assert kept == {path: path.stat().st_ino for path in kept} != {}
    assert read_result(tmp_path, results="a").equals(read_result(tmp_path, results="b"))


def test_a_home_that_cannot_be_written_and_a_warning_in_the_log(tmp_path):
    make_study(tmp_path)
    (tmp_path / "home").write_text("")
    (tmp_path / "mine.py").write_text(
        "import warnings\nfrom tagsvm.plugins import weighting\n@weighting('W')\n"
        "def w(pool, rows):\n    warnings.warn('take care')\n    return rows * 0 + 1\n"
    )
    environment = {key: value for key, value in os.environ.items() if key != "XDG_CACHE_HOME"}
    command = [*STUDY, "training_sets", "--configfile", "study.yaml", "--config", "plugins=mine.py"]
    done = subprocess.run(
        command,
        cwd=tmp_path,
        env=environment | {"HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    (log,) = tmp_path.glob(f"{RESULTS}/work/logs/select/*.log")
    assert "take care" in log.read_text() and "take care" in done.stderr


@pytest.mark.parametrize("error", [MemoryError(), OSError(28, "No space left on device")])
def test_lack_of_memory_or_room_is_told_without_a_traceback(error):
    assert "Traceback" not in (cause := run_job._cause(error, "train"))
    assert "train:mem_mb" in cause or "Make room" in cause
