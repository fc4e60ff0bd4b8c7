"""Who may hold a results folder, and what a new run clears away."""

import errno
import fcntl
from pathlib import Path

import pytest

from tagsvm.errors import InputError
from tagsvm.study import run
from tagsvm.study.start import start_jobs


def run_in(results, started=1):
    return run.Run({"results_dir": results, "data_dir": "data"}, started, "")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "PATIENCE_SECONDS", 0)
    yield
    run.release()


def half_written(folder):
    Path(folder).mkdir(parents=True, exist_ok=True)
    (path := Path(folder, ".partial-0.h5")).touch()
    return path


def test_a_dead_runs_leftovers_go_and_no_others():
    run_in("a").claim()
    run.release()
    ours = list(map(half_written, ["a", "a/tables", "a/work/train", "data/prepared/stem_tags"]))
    theirs = list(map(half_written, ["b/work/train", "a/photos"]))
    run_in("a").claim()
    assert [path.exists() for path in ours + theirs] == [False] * 4 + [True] * 2


def test_a_live_run_keeps_its_folder():
    run_in("a").claim()
    being_written = half_written("a/work/train")
    with pytest.raises(InputError, match="Another run is at work in a"):
        run_in("a", started=2).claim()
    assert being_written.exists()
    run_in("a").refuse_if_superseded()


def test_a_second_study_leaves_the_shared_data_of_a_live_one_alone():
    run_in("b").claim()
    being_written = half_written("data/prepared")
    run_in("a").claim()
    assert being_written.exists()


def test_without_file_locks_a_run_starts_and_the_jobs_of_an_earlier_one_stop(monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    run_in("a").claim()
    being_written = half_written("a/work/train")
    run_in("a", started=2).claim()
    assert being_written.exists()
    with pytest.raises(InputError, match="A later run has taken over"):
        run_in("a").end_job_with_run()


def test_outputs_far_above_the_working_folder_are_named_in_full():
    assert run_in("../../out").results_dir == Path.cwd().parents[1] / "out"
    assert run_in("../out").results_dir == Path("../out")


def test_a_python_that_job_scripts_cannot_name_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("sys.executable", "/my checkout/.venv/bin/python")
    with pytest.raises(SystemExit, match="no spaces"):
        start_jobs(run_in("a"), on_cluster=True)
    start_jobs(run_in("a"), on_cluster=False)
