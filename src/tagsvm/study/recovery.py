"""Going on after a run was killed, with the same command.

A run holds locks that the system releases when it dies. So a folder whose lock is free has no run at work
in it, and whatever Snakemake still has on record about it is left over. Outputs appear whole or not at
all, so those that exist can be kept.
"""

import fcntl
import os
import sys
import threading
import time
from base64 import urlsafe_b64decode
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from tagsvm.data.files import LATEST_RUN, PARTIAL_PREFIX, write_text
from tagsvm.errors import InputError
from tagsvm.study.plan import Plan

RUN_VARIABLE = "TAGSVM_RUN"  # when the run began, in nanoseconds
LOCK = ".lock"
PATIENCE_SECONDS = 2  # for a killed run's jobs to end, or another process to finish its look at the lock
_SNAKEMAKE = Path(".snakemake")

_held = ExitStack()


def _open_lock(folder: str) -> IO[bytes]:
    return Path(folder, LOCK).open("a+b")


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


def _fixed_names(plan: Plan) -> set[Path]:
    return {Path(output) for job in plan.jobs.values() if job.stamp for output in job.outputs}


def _forget(is_ours: Callable[[Path], bool]) -> None:
    """Drop Snakemake's locks and unfinished records for these files. Other workflows keep theirs."""
    for lock in _SNAKEMAKE.glob("locks/*.lock"):
        if any(is_ours(Path(os.fsdecode(line))) for line in lock.read_bytes().splitlines()):
            lock.unlink()
    for mark in filter(Path.is_file, list(_SNAKEMAKE.glob("incomplete/**/*"))):
        # The output's path in base 64, cut into folders that start with @ if it is long.
        name = mark.relative_to(_SNAKEMAKE / "incomplete")
        with suppress(ValueError):
            if is_ours(Path(urlsafe_b64decode("".join(part.lstrip("@") for part in name.parts)).decode())):
                (_SNAKEMAKE / "metadata" / name).unlink(missing_ok=True)
                mark.unlink()


def _forget_if_idle(folder: str, others: set[Path], patience: float = 0) -> bool:
    """False if a run is at work in the folder."""
    # Where locks cannot be had, Snakemake's own stay in charge.
    with suppress(OSError), ExitStack() as stack:
        if Path(folder, LOCK).exists() and not _take(stack.enter_context(_open_lock(folder)), patience):
            return False
        _forget(lambda path: path.is_relative_to(folder) or path in others)
    return True


def forget_dead_runs(plan: Plan) -> None:
    """Call before Snakemake looks at its records. Touches no result, so that a dry run may do it too."""
    os.environ[RUN_VARIABLE] = str(time.time_ns())
    if not _forget_if_idle(plan.work_dir, _fixed_names(plan), PATIENCE_SECONDS):
        print(f"Another run is at work in {Path(plan.work_dir).parent}. Do not --unlock it.", file=sys.stderr)
    _forget_if_idle(plan.prepared_dir, set())


def _remove_partial(folders: set[Path], pattern: str = "") -> None:
    for folder in folders:
        for leftover in filter(Path.is_file, list(folder.glob(f"{pattern}{PARTIAL_PREFIX}*"))):
            leftover.unlink(missing_ok=True)


def claim(plan: Plan) -> None:
    """Hold the results folder, share the prepared data, and clear half-written files from both."""
    work, prepared = Path(plan.work_dir), Path(plan.prepared_dir)
    work.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):
        if not _take(_held.enter_context(_open_lock(plan.work_dir)), PATIENCE_SECONDS):
            raise InputError(
                f"Another run is at work in {work.parent}. Wait for it, or choose another results_dir."
            )
        _remove_partial({work}, "**/")
        _remove_partial({path.parent for path in _fixed_names(plan)})
    write_text(work / LATEST_RUN, os.environ[RUN_VARIABLE])
    # The prepared data may be someone else's, and read-only.
    with suppress(OSError):
        prepared.mkdir(parents=True, exist_ok=True)
        lock = _held.enter_context(_open_lock(plan.prepared_dir))
        if _take(lock):
            _remove_partial({prepared}, "**/")
        fcntl.flock(lock, fcntl.LOCK_SH)


def release() -> None:
    """Give up what `claim` holds, in a process that lives on."""
    _held.close()


def _latest_run(plan: Plan) -> int:
    try:
        return int(Path(plan.work_dir, LATEST_RUN).read_bytes())
    except FileNotFoundError:
        return 0


def refuse_if_superseded(plan: Plan) -> None:
    """A job that a dead run left in the queue must not disturb the run that has taken over."""
    if RUN_VARIABLE in os.environ and _latest_run(plan) > int(os.environ[RUN_VARIABLE]):
        raise InputError("A later run has taken over from the one that submitted this job.")


def end_with_run(plan: Plan) -> None:
    """End this local job as soon as its run dies. It could otherwise overwrite a later run's results."""

    def wait() -> None:
        with suppress(OSError), _open_lock(plan.work_dir) as lock:
            fcntl.flock(lock, fcntl.LOCK_SH)
            os._exit(1)

    refuse_if_superseded(plan)
    if str(_latest_run(plan)) == os.environ.get(RUN_VARIABLE):
        threading.Thread(target=wait, daemon=True).start()
