"""Which of Snakemake's records count as left over. Its own classes write them, so a new format shows here."""

import errno
import fcntl
from pathlib import Path

import pytest
from snakemake.persistence import MetadataRecord
from snakemake.persistence.file import FilePersistence

from tagsvm.errors import InputError
from tagsvm.study import recovery
from tagsvm.study.job import Job
from tagsvm.study.plan import Plan
from tagsvm.study.wiring import start_run

OURS = ["a/ap.csv", "a/work/train/x.h5", f"a/work/{'long/' * 60}x.h5", "data/prepared/stem_tags/x.h5"]
THEIRS = ["a/notes.txt", "b/work/train/x.h5"]


def plan_of(results):
    plan = Plan(f"{results}/work", "data/prepared")
    plan.add(Job("collect", "ap", "", "", [f"{results}/ap.csv"], "", stamp=f"{results}/work/current/ap.json"))
    return plan


@pytest.fixture(autouse=True)
def records(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(recovery.RUN_VARIABLE, "1")
    monkeypatch.setattr(recovery, "PATIENCE_SECONDS", 0)
    records = FilePersistence()
    for name in OURS + THEIRS:
        records._write_locks("output", [name])
        records._mark_incomplete(name, None)
        records._write_record(name, MetadataRecord(rule="any"))
    yield records
    recovery.release()


def on_record(records):
    records.deactivate_cache()
    locked = {name for _, name in records._read_locks()}
    assert records._filter_incomplete_keys(OURS + THEIRS) == locked
    assert {name for name in OURS + THEIRS if records._read_record(name)} == locked
    return locked


def test_a_dead_runs_records_go_and_no_others(records):
    recovery.claim(plan_of("a"))
    recovery.release()
    recovery.forget_dead_runs(plan_of("a"))
    assert on_record(records) == set(THEIRS)


def test_a_live_run_keeps_its_records_and_its_folder(records):
    recovery.claim(plan_of("a"))
    recovery.forget_dead_runs(plan_of("a"))
    assert on_record(records) == {*OURS, *THEIRS}
    with pytest.raises(InputError, match="Another run is at work in a"):
        recovery.claim(plan_of("a"))


def test_a_second_study_leaves_the_shared_data_of_a_live_one_alone(records):
    recovery.claim(plan_of("b"))
    (being_written := Path("data/prepared/.partial-0.h5")).touch()
    recovery.forget_dead_runs(plan_of("a"))
    recovery.claim(plan_of("a"))
    assert on_record(records) == {*THEIRS, "data/prepared/stem_tags/x.h5"}
    assert being_written.exists()


def test_a_dry_run_makes_no_folder():
    recovery.forget_dead_runs(plan_of("a"))
    assert [path.name for path in Path().iterdir()] == [".snakemake"]


def test_without_file_locks_a_run_starts_and_snakemakes_locks_stay(records, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    recovery.claim(plan_of("a"))
    recovery.forget_dead_runs(plan_of("a"))
    assert on_record(records) == {*OURS, *THEIRS}


def test_a_python_that_job_scripts_cannot_name_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("sys.executable", "/my checkout/.venv/bin/python")
    with pytest.raises(InputError, match="no spaces"):
        start_run(plan_of("a"), on_cluster=True)
    start_run(plan_of("a"), on_cluster=False)
