"""Short jobs are forks of one server. Whichever of the processes dies, none is left and nothing is lost."""

import os
import signal
import sys

import psutil
import pytest

from tests.faults.runs import PATIENCE_SECONDS, RESULTS, STUDY, Run, assert_same_results, finish
from tests.studies import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")

COMMAND = [*STUDY, "ap", "--configfile", "study.yaml"]
# As sitecustomize.py, this stops the job `select` just before its output is put in place.
WAIT_IN_SELECT = """
import os, pathlib, sys, time

def wait(event, arguments):
    if event == "open" and "work/select/.partial" in str(arguments[0]):
        pathlib.Path("pid").write_text(str(os.getpid()))
        time.sleep(600)

sys.addaudithook(wait)
"""
NOTING_PLUGIN = """
import numpy as np
from tagsvm.plugins import weighting

@weighting("Random")
def random(pool, rows):
    with open("draws", "a") as file:
        print(np.random.rand(), file=file)
    return np.ones(len(rows))
"""


@pytest.fixture
def stuck(folder):
    """A run, and its job that waits."""
    (folder / "sitecustomize.py").write_text(WAIT_IN_SELECT)
    with Run(COMMAND, folder, PYTHONPATH=os.pathsep.join([str(ROOT / "src"), str(folder)])) as run:
        pid = run.wait_until(lambda: (folder / "pid").exists() and (folder / "pid").read_text())
        yield run, psutil.Process(int(pid))


@pytest.mark.parametrize("victim", ["job", "launcher", "snakemake"])
def test_no_process_outlives_a_kill(stuck, folder, victim):
    run, job = stuck
    assert "tagsvm.study.fork_server" in job.parent().cmdline()
    everyone = psutil.Process(run.process.pid).children(recursive=True)
    {"job": job, "launcher": run.job_process("select"), "snakemake": run.process}[victim].kill()
    output = run.end(succeeds=False)
    assert victim != "job" or "This job or its run was killed" in output
    _, alive = psutil.wait_procs(everyone, timeout=PATIENCE_SECONDS / 20)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert not list(folder.glob(f"{RESULTS}/work/select/tiny-*"))


def test_ctrl_c_lets_a_fork_clear_up(stuck, folder):
    run, _ = stuck
    work = folder / RESULTS / "work/select"
    assert list(work.glob("*"))
    run.signal_group(signal.SIGINT)
    assert "Traceback" not in run.end(succeeds=False)
    assert not list(work.glob("*"))


def test_without_a_server_the_jobs_run_by_themselves(folder, undisturbed, tmp_path):
    (too_long := tmp_path / ("x" * 120)).mkdir()
    finish(COMMAND, folder, TMPDIR=str(too_long))
    assert_same_results(folder, undisturbed)


def test_a_plugins_jobs_do_not_share_their_random_numbers(folder):
    (folder / "notes.py").write_text(NOTING_PLUGIN)
    finish([*STUDY, "training_sets", *COMMAND[-2:], "--config", "plugins=notes.py", "seeds=[0,1]"], folder)
    draws = (folder / "draws").read_text().split()
    assert len(set(draws)) == len(draws) == 6
