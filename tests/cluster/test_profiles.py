"""Both profiles on a real SLURM node, with spaces in the paths of the checkout and the working folder."""

import signal
import sys
import time

import pytest
import yaml

from tagsvm.study.costs import INTERPRETER_MB, WRAPPERS_MB
from tests.faults.runs import (
    QUICK,
    RESULTS,
    STUDY,
    Run,
    assert_same_results,
    copy_checkout,
    files_in,
    finish,
    make_study,
)

pytestmark = pytest.mark.cluster

# The node has no accounting database, so sacct does not work there.
SLURM = ["--slurm-status-command", "squeue", "--default-resources", "slurm_partition=other"]
# The SLURM plugin adds ten seconds after each look that finds no job ended, so it must not look too soon.
POLL_OFTEN = ["--seconds-between-status-checks", "1", "--slurm-init-seconds-before-status-checks", "9"]
TWO_THREADS = ["--set-threads", "train=2"]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("local"))
    finish([*STUDY, "ap", "--configfile", "study.yaml"], folder)
    return folder


@pytest.fixture
def folder(tmp_path):
    return make_study(tmp_path / "my study")


@pytest.fixture
def submit(node, folder, tmp_path):
    """Starts the study: with `snakemake` through the slurm profile, with `tagsvm study` through the other."""
    checkout = copy_checkout(tmp_path / "my checkout")
    (tmp_path / "home").mkdir()
    variables = {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(checkout / "src")}

    def start(profile, *options):
        words = ["ap", "--directory", folder, "--configfile", folder / "study.yaml", *options, "--profile"]
        if profile == "slurm":
            words = [sys.executable, "-m", "snakemake", *words, "workflow/profiles/slurm", *SLURM]
            return Run(node.command(checkout, *words), tmp_path, **variables)
        return Run(node.command(tmp_path, *STUDY, *words, "generic"), tmp_path, **variables)

    return start


def wait_for_queue(run, node, folder, jobs=1):
    run.wait_until(lambda: "ubmitted" in run.output and len(node.jobs(folder)) == jobs, pause=0.3)


def assert_doubled(first, second):
    minutes = [int(job["time"].removesuffix(":00")) for job in (first, second)]
    megabytes = [int(job["memory"].removesuffix("M")) for job in (first, second)]
    assert megabytes[0] > INTERPRETER_MB + WRAPPERS_MB
    assert (minutes[1], megabytes[1]) == (2 * minutes[0], 2 * megabytes[0])


def assert_threads_as_asked(jobs, folder):
    assert {("train" in job["label"], job["cpus"]) for job in jobs} == {(True, "2"), (False, "1")}
    for rule, threads in (("train", 2), ("evaluate", 1)):
        (log,) = folder.glob(f"{RESULTS}/work/logs/{rule}/*.log")
        assert "running on node" in log.read_text() and f'"threads": {threads}' in log.read_text()


def assert_nothing_cached(tmp_path):
    """Compiled kernels are the one thing that jobs would write outside their own files."""
    assert not [name for name in files_in(tmp_path) if name.endswith((".nbi", ".nbc"))]
    assert not [name for name in files_in(tmp_path / "home") if not name.startswith(".cache/snakemake/")]


def test_slurm_profile_survives_a_lost_job_and_an_edit_of_the_settings(node, submit, folder, local, tmp_path):
    node.set_partitions("DOWN")
    with submit("slurm", *POLL_OFTEN, *TWO_THREADS) as run:
        wait_for_queue(run, node, folder)
        node.run("scancel", node.jobs(folder)[0]["id"])
        edited = QUICK | {"svm": {"kernels": ["linear"], "q_pos": 0.01}, "seeds": [7]}
        (folder / "study.yaml").write_text(yaml.safe_dump(edited))
        node.set_partitions("UP")
        assert "CANCELLED" in run.end()
    lost, *others = node.jobs(folder)
    assert_doubled(lost, others[0])
    assert {(job["state"], job["partition"]) for job in others} == {("COMPLETED", "other")}
    assert_threads_as_asked(others, folder)
    assert_same_results(folder, local)
    assert_nothing_cached(tmp_path)


def test_generic_profile_goes_on_after_the_login_session_dies(node, submit, folder, local, tmp_path):
    node.set_partitions("DOWN")
    with submit("generic") as run:
        wait_for_queue(run, node, folder)
        run.signal_group(signal.SIGKILL)
    with submit("generic", *POLL_OFTEN, *TWO_THREADS) as run:
        wait_for_queue(run, node, folder, jobs=2)
        node.run("scancel", node.jobs(folder)[1]["id"])
        node.set_partitions("UP")
        assert "ended with CANCELLED" in run.end()
    orphan, lost, *others = node.jobs(folder)
    assert "A later run has taken over" in (folder / f".snakemake/tagsvm/job-{orphan['id']}.log").read_text()
    assert_doubled(lost, others[0])
    assert {job["state"] for job in others} == {"COMPLETED"}
    assert_threads_as_asked(others, folder)
    assert_same_results(folder, local)
    assert_nothing_cached(tmp_path)


@pytest.mark.parametrize("profile", ["slurm", "generic"])
def test_a_failure_on_a_node_is_explained_on_the_terminal(submit, folder, profile):
    table = folder / "tiny/images.csv"
    table.write_text(table.read_text().replace(",train,", ",trian,", 1))
    with submit(profile, *POLL_OFTEN, "--retries", "0") as run:
        assert "trian" in run.end(succeeds=False)


@pytest.mark.parametrize("profile", ["slurm", "generic"])
def test_ctrl_c_cancels_the_queued_jobs(node, submit, folder, profile):
    node.set_partitions("DOWN")
    with submit(profile) as run:
        wait_for_queue(run, node, folder)
        run.signal_group(signal.SIGINT)
        # The command that enters the namespaces ends before Snakemake does.
        deadline = time.monotonic() + 60
        while node.jobs(folder)[0]["state"] != "CANCELLED":
            assert time.monotonic() < deadline, run.output
            time.sleep(0.3)
