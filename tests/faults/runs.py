"""Runs of a study that a test can watch and disturb."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil
import yaml

from tagsvm.data.files import PARTIAL_PREFIX
from tests.studies import ROOT, tiny_config, write_tiny

RESULTS = "my results"
QUICK = tiny_config(results_dir=RESULTS, selections=["top_bottom"], svm={"kernels": ["linear"]})
STUDY = [sys.executable, "-m", "tagsvm", "study"]
PATIENCE_SECONDS = 600  # only so that a hang ends


def make_study(folder, config=QUICK):
    write_tiny(folder)
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    return folder


def copy_checkout(folder):
    folder.mkdir()
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, folder)
    for name in ("envs", "profiles", "rules", "src", "workflow"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


class Run(contextlib.AbstractContextManager):
    """A command in a process group of its own, as a terminal would start it."""

    def __init__(self, command, folder, **variables):
        self._terminal = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT / "src")} | variables,
            stdout=self._terminal,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            # A test runner in the background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.signal_group(signal.SIGKILL)
            self.process.wait()
        self._terminal.close()

    @property
    def output(self):
        return Path(self._terminal.name).read_text(errors="replace")

    def wait_until(self, condition, pause=0.02):
        """The condition's first true value."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            ended = self.process.poll() is not None
            if value := condition():
                return value
            assert not ended and time.monotonic() < deadline, self.output[-4000:]
            time.sleep(pause)

    def job_process(self, rule):
        """The process that Snakemake started for a running job of this rule, if there is one."""
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children(recursive=True):
                words = child.cmdline()
                if "tagsvm.study.launch" in words and any(f"/logs/{rule}/" in word for word in words):
                    return child
        return None

    def signal_group(self, number):
        os.killpg(self.process.pid, number)

    def end(self, succeeds=True):
        """Wait for the end, and return what the terminal shows."""
        assert (self.process.wait(PATIENCE_SECONDS) == 0) == succeeds, self.output[-6000:]
        return self.output


def finish(command, folder, succeeds=True, **variables):
    with Run(command, folder, **variables) as run:
        return run.end(succeeds)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def assert_same_results(folder, undisturbed):
    """The same files, so no litter, and the same numbers in every table."""
    for part in (RESULTS, "data"):
        assert files_in(folder / part) == files_in(undisturbed / part)
    assert not list((folder / RESULTS).rglob(f"{PARTIAL_PREFIX}*"))
    tables = [path.relative_to(undisturbed) for path in (undisturbed / RESULTS).rglob("*.csv")]
    assert Path(RESULTS, "ap.csv") in tables
    for table in tables:
        pd.testing.assert_frame_equal(
            pd.read_csv(folder / table), pd.read_csv(undisturbed / table), atol=1e-6
        )
