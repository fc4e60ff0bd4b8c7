"""Runs one job of a stored plan: `python -m tagsvm.study.run_job PLAN LOG THREADS [local|cluster]`.

The log's path, `<rule>/<name>.log`, names the job.
"""

import errno
import json
import os
import platform
import resource
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

from tagsvm.errors import InputError
from tagsvm.study import recovery, stamps
from tagsvm.study.digests import FileDigests, code_digest
from tagsvm.study.job import Job
from tagsvm.study.plan import DIGEST_STORE, Plan

_COMPILED = Path(__file__).parent / "__pycache__" / "numba"


def _paths(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _paths(item) for key, item in value.items()}
    return [_paths(item) for item in value] if isinstance(value, list) else Path(value)


def _refuse_if_edited(job: Job) -> None:
    """A result made from other code or data than planned would be stored under the wrong digest."""
    code_digest.cache_clear()
    edited = ["the code"] if code_digest(tuple(job.code["files"])) != job.code["digest"] else []
    if job.sources:
        from tagsvm.study.sources import fingerprint

        digests = FileDigests(DIGEST_STORE)
        edited += [
            " ".join(source) for source, planned in job.sources if fingerprint(source, digests) != planned
        ]
    if edited:
        for output in job.outputs:
            Path(output).unlink(missing_ok=True)
        raise InputError(
            f"Changed since this run was planned: {'; '.join(edited)}. Run the same command again."
        )


def run(job: Job) -> None:
    """Run the step, and end its log with what it cost."""
    started = time.monotonic()
    _refuse_if_edited(job)
    stamps.withdraw_older(job)
    resolve_name(job.step)(job, **_paths(job.inputs), **job.params)
    _refuse_if_edited(job)
    stamps.mark_current(job)
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cost = {
        "seconds": time.monotonic() - started,
        "cpu_seconds": sum(usage.ru_utime + usage.ru_stime for usage in usages),
        "memory_mb": max(usage.ru_maxrss for usage in usages)
        / (2**20 if sys.platform == "darwin" else 2**10),
        "threads": job.threads,
    }
    print(json.dumps(cost))


def _cause(error: Exception) -> str:
    # HDF5 often fails again as it closes the file, and only words the reason.
    trace = "".join(traceback.format_exception(error))
    for number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        if not isinstance(error, InputError) and os.strerror(number) in trace:
            return (
                f"{os.strerror(number)}. Make room, then run the same command again: finished jobs are kept."
            )
    return str(error) if isinstance(error, InputError) else trace


def _run_logged(plan: Plan, job: Job, on_cluster: bool) -> None:
    with ExitStack() as stack:
        compiled = _COMPILED
        if on_cluster:
            # Nodes write to no cache that another node might be using.
            compiled = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            os.environ["MPLCONFIGDIR"] = str(compiled / "matplotlib")
        else:
            recovery.end_with_run(plan)
        # Numba's cache misses edits to the modules that a compiled function imports.
        os.environ["NUMBA_CACHE_DIR"] = str(compiled / job.code["digest"])
        os.environ["NUMBA_NUM_THREADS"] = str(job.threads)
        stack.enter_context(redirect_stdout(stack.enter_context(_open_log(job, "w"))))
        if on_cluster:
            print(f"running on {platform.node()}")
        run(job)


def _open_log(job: Job, mode: str) -> IO[str]:
    return Path(job.log).open(mode, encoding="utf-8", buffering=1)


def main(plan_file: str, log_file: str, threads: str, where: str = "local") -> int:
    """A failure's cause goes to the terminal as well as to the log."""
    plan = Plan.load(Path(plan_file))
    job = plan.jobs[f"{Path(log_file).parent.name}/{Path(log_file).stem}"]
    job.threads = int(threads)
    try:
        _run_logged(plan, job, where == "cluster")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        message = f"\nError in {job.rule}: {_cause(error)}\n"
        print(message, file=sys.stderr, flush=True)
        with suppress(OSError), _open_log(job, "a") as log:
            print(message, file=log)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
