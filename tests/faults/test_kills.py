"""After a kill or Ctrl-C, the very same command ends in the results of an undisturbed run."""

import random
import signal
import sys
import time

import psutil
import pytest

from tagsvm.data.files import PARTIAL_PREFIX
from tests.faults.runs import RESULTS, STUDY, Run, assert_same_results, finish, make_study
from tests.studies import ROOT, tiny_config

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", "2"]
# Snakemake prints one of these as a job starts and as it ends.
EVENTS = ("\nlocalrule ", "\nFinished jobid")


def events(output):
    return sum(map(output.count, EVENTS))


def kill_at_random(command, folder, seed, among):
    """Count the run's events and not seconds, so that the kill falls inside the run on any machine."""
    rng = random.Random(seed)
    moment = rng.randrange(among)
    with Run(command, folder) as run:
        run.wait_until(lambda: events(run.output) >= moment, pause=0.002)
        time.sleep(rng.choice([0.003, 0.3]) * rng.random() if moment else rng.uniform(0, 1.5))
        if seed % 2:
            run.process.kill()
        else:
            run.signal_group(signal.SIGKILL)
        assert run.process.wait() == -signal.SIGKILL


def test_three_kills(folder, undisturbed, tmp_path):
    command = [*SNAKEMAKE, "--directory", folder, "--configfile", folder / "study.yaml", "--", "ap"]
    for seed in (5, 6, 7):
        kill_at_random(command, tmp_path, seed, among=6)
    assert not (folder / RESULTS / "ap.csv").exists()
    # Writes are too brief here for three kills to be sure of hitting one.
    for place in (RESULTS, f"{RESULTS}/work/train", "data/prepared/stem_tags"):
        (folder / place).mkdir(exist_ok=True)
        (folder / place / f"{PARTIAL_PREFIX}0123456789ab.h5").write_text("half")
    finish(command, tmp_path)
    assert_same_results(folder, undisturbed)


def test_ctrl_c_then_a_rival_run_then_the_death_of_snakemake_alone(folder, undisturbed):
    command = [*STUDY, "ap", "--configfile", "study.yaml"]
    with Run(command, folder) as run:
        run.wait_until(lambda: run.job_process("stem_tags"))
        run.signal_group(signal.SIGINT)
        run.end(succeeds=False)

    with Run(command, folder) as run:
        job = run.wait_until(lambda: run.job_process("train"))
        job.suspend()
        try:
            assert "Another run is at work in my results" in finish(command, folder, succeeds=False)
            assert job.is_running()
        finally:
            job.resume()
        run.process.kill()
        psutil.wait_procs([job], timeout=30)
    assert not list(folder.glob(f"{RESULTS}/work/train/tiny-*")), "The job outlived its run."

    finish(command, folder)
    assert_same_results(folder, undisturbed)


WHOLE = tiny_config(results_dir=RESULTS)
WHOLE_STUDY = [*STUDY, "--configfile", "study.yaml"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("whole"), WHOLE)
    return folder, events(finish(WHOLE_STUDY, folder))


@pytest.mark.stress
@pytest.mark.parametrize("seed", range(20))
def test_twenty_kills(tmp_path, whole, seed):
    undisturbed, count = whole
    folder = make_study(tmp_path / "my study", WHOLE)
    # The last events come too close to the end.
    kill_at_random(WHOLE_STUDY, folder, seed, among=count - 2)
    finish(WHOLE_STUDY, folder)
    assert_same_results(folder, undisturbed)
