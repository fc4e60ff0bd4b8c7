"""The generic profile's status and cancel commands, against stand-ins for each scheduler's."""

import shlex
import shutil
import subprocess

import pytest

from tests.studies import ROOT

BIN = ROOT / "workflow/profiles/generic/bin"
SUBMITTED = {"squeue": "12;east", "bjobs": "Job <12> is submitted to queue <short>.", "qstat": "12.pbs01"}
PBS = "Job Id: 12.pbs01\n    job_state = {}\n    {}"


def call(folder, command, outputs, scripts):
    for tool in ("dirname", "grep", "sed", "tail"):
        (folder / tool).symlink_to(shutil.which(tool))
    for name, script in (scripts | ({"pbsnodes": ""} if "qstat" in scripts else {})).items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    words = [BIN / command, *outputs]
    return subprocess.run(words, env={"PATH": str(folder)}, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("query", "answer", "status"),
    [
        ("squeue", "PENDING", "running"),
        ("squeue", "COMPLETED", "success"),
        ("squeue", "OUT_OF_MEMORY", "failed"),
        ("squeue", "TIMEOUT", "failed"),
        ("squeue", "slurm_load_jobs error: Invalid job id specified", "success"),
        ("squeue", "slurm_load_jobs error: Socket timed out on send/recv operation", "running"),
        ("bjobs", "PEND", "running"),
        ("bjobs", "DONE", "success"),
        ("bjobs", "EXIT", "failed"),
        ("bjobs", "Job <12> is not found", "success"),
        ("qstat", PBS.format("R", ""), "running"),
        ("qstat", PBS.format("F", "Exit_status = 0"), "success"),
        ("qstat", PBS.format("F", "Exit_status = -29"), "failed"),
        ("qstat", PBS.format("F", ""), "failed"),
        ("qstat", "qstat: Unknown Job Id 12.pbs01", "success"),
    ],
)
def test_status(tmp_path, query, answer, status):
    done = call(tmp_path, "tagsvm-job-status", [SUBMITTED[query]], {query: f"echo {shlex.quote(answer)}"})
    assert (done.returncode, done.stdout) == (0, f"{status}\n")
    assert ("ended with" in done.stderr) == (status == "failed")


@pytest.mark.parametrize(
    ("query", "cancel", "job"),
    [("squeue", "scancel", "12"), ("bjobs", "bkill", "12"), ("qstat", "qdel", "12.pbs01")],
)
def test_cancel(tmp_path, query, cancel, job):
    done = call(tmp_path, "tagsvm-job-cancel", [SUBMITTED[query]] * 2, {query: "", cancel: 'echo "$@"'})
    assert done.stdout == f"{job} {job}\n"


def test_an_unknown_scheduler_is_an_error_and_no_endless_wait(tmp_path):
    done = call(tmp_path, "tagsvm-job-status", ["12"], {})
    assert done.returncode == 1 and "status and cancel commands" in done.stderr


@pytest.mark.parametrize(
    ("answer", "status"),
    [("12.pbs01 train me 0 R workq", "running"), ("qstat: Unknown Job Id 12", "success")],
)
def test_status_where_pbs_keeps_no_history(tmp_path, answer, status):
    refusal = "qstat: PBS is not configured to maintain job history"
    qstat = f"case $1 in -f) echo {refusal} ;; *) echo {answer} ;; esac"
    assert call(tmp_path, "tagsvm-job-status", ["12.pbs01"], {"qstat": qstat}).stdout == f"{status}\n"
