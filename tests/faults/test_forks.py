"""Short jobs are forks of one server. Whichever of the processes dies, none is left and nothing is lost."""

import signal
import sys

import psutil
import pytest
import yaml

from tests.faults.runs import PATIENCE_SECONDS, QUICK, RESULTS, STUDY, Run, assert_same_results, finish

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")

COMMAND = [*STUDY, "ap", "--configfile", "study.yaml"]
WAITING_PLUGIN = """
import os, pathlib, time
from tagsvm.plugins import weighting

@weighting("Waits")
def waits(pool, rows):
    pathlib.Path("pid").write_text(str(os.getpid()))
    time.sleep(600)
"""


def is_server(process):
    return "tagsvm.study.fork_server" in process.cmdline()


@pytest.fixture
def stuck(folder):
    """A run, and its job that waits in a plugin."""
    (folder / "waits.py").write_text(WAITING_PLUGIN)
    (folder / "study.yaml").write_text(yaml.safe_dump(QUICK | {"plugins": ["waits.py"]}))
    with Run(COMMAND, folder) as run:
        pid = run.wait_until(lambda: (folder / "pid").exists() and (folder / "pid").read_text())
        yield run, psutil.Process(int(pid))


@pytest.mark.parametrize("victim", ["job", "launcher", "snakemake"])
def test_no_process_outlives_a_kill(stuck, folder, victim):
    run, job = stuck
    assert is_server(job.parent())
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
