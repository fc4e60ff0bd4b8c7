"""One run of a study: its frozen settings, and its hold on the results folder.

A run holds locks that the system releases when it dies, so a folder whose lock is free has no run at work
in it. Outputs appear whole or not at all. Together these let the same command go on after a kill.
"""

import fcntl
import json
import os
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tagsvm.data import published
from tagsvm.data.files import PARTIAL_PREFIX, write_text
from tagsvm.errors import InputError

STATE_DIR = Path(".snakemake/tagsvm")  # ours; Snakemake knows nothing of it
DIGEST_STORE = STATE_DIR / "digests.json"
PATIENCE_SECONDS = 2  # for a killed run's jobs to end, or another process to finish its look at the lock

_held = ExitStack()


def _open_lock(folder: Path) -> IO[bytes]:
    return (folder / ".lock").open("a+b")


def _take(lock: IO[bytes], patience: float = 0) -> bool:
    """Whether the lock was free. Raises OSError on a file system without locks."""
    deadline = time.monotonic() + patience
    while True:
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.05)


def _remove_partial(folder: Path, *places: str) -> None:
    for place in places:
        for leftover in list(folder.glob(f"{place}/{PARTIAL_PREFIX}*")):
            leftover.unlink(missing_ok=True)


def _output_folder(path: str) -> Path:
    """Snakemake backs outputs up in .snakemake/backups, from where ../.. leads to the user's files."""
    return Path(path).resolve() if path.split("/").count("..") > 1 else Path(path)


def release() -> None:
    """Give up what `Run.claim` holds, in a process that lives on."""
    _held.close()


@dataclass
class Run:
    """Queued jobs read this, and not the settings files, which may be edited meanwhile."""

    settings: dict[str, Any]
    started: int  # in nanoseconds
    download_id: str  # stands for the content of archives that are still to come
    forced: bool = False  # no job takes over earlier entries

    def __post_init__(self) -> None:
        self.results_dir = _output_folder(self.settings["results_dir"])
        self.work_dir = self.results_dir / "work"
        self.prepared_dir = _output_folder(self.settings["data_dir"]) / "prepared"
        self.file = STATE_DIR / f"run-{self.started}.json"

    def save(self) -> None:
        write_text(self.file, json.dumps([self.settings, self.started, self.download_id, self.forced]))

    @classmethod
    def load(cls, file: Path) -> "Run":
        return cls(*json.loads(file.read_bytes()))

    def claim(self) -> None:
        """Hold the results folder, share the prepared data, and clear half-written files from both."""
        self.work_dir.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):
            if not _take(_held.enter_context(_open_lock(self.work_dir)), PATIENCE_SECONDS):
                raise InputError(
                    f"Another run is at work in {self.results_dir}. Wait for it, or change results_dir."
                )
            _remove_partial(self.results_dir, ".", "tables", "figures", "inputs", published.LISTS, "work/**")
        write_text(self.work_dir / ".latest-run", str(self.started))
        published.migrate(self.results_dir)
        # The prepared data may be someone else's, and read-only.
        with suppress(OSError):
            self.prepared_dir.mkdir(parents=True, exist_ok=True)
            lock = _held.enter_context(_open_lock(self.prepared_dir))
            if _take(lock):
                _remove_partial(self.prepared_dir, "**")
            fcntl.flock(lock, fcntl.LOCK_SH)

    def _latest(self) -> int:
        mark = self.work_dir / ".latest-run"
        return int(mark.read_bytes()) if mark.exists() else 0

    def refuse_if_superseded(self) -> None:
        """A job that a dead run left in the queue must not disturb the run that has taken over."""
        if self._latest() > self.started:
            raise InputError("A later run has taken over from the one that submitted this job.")

    def end_job_with_run(self) -> None:
        """End this local job as soon as its run dies. It could otherwise overwrite a later run's results."""

        def wait() -> None:
            with suppress(OSError), _open_lock(self.work_dir) as lock:
                fcntl.flock(lock, fcntl.LOCK_SH)
                os._exit(1)

        self.refuse_if_superseded()
        if self._latest() == self.started:
            threading.Thread(target=wait, daemon=True).start()
