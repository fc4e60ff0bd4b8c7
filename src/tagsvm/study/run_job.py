"""Runs one job: calls its step, keeps its log and explains its failure."""

import errno
import json
import logging
import os
import platform
import tempfile
import traceback
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from tagsvm.data import published
from tagsvm.data.files import replacing
from tagsvm.errors import InputError
from tagsvm.study.digests import FileDigests, code_digest, step_file
from tagsvm.study.job import Job, Source
from tagsvm.study.run import DIGEST_STORE, Run


def import_step(step: str) -> Callable[..., Any]:
    """The function of a step that is named `module:function`."""
    return resolve_name(f"tagsvm.study.steps.{step}")


def _refuse_if_edited(run: Run, job: Job, sources: list[Source]) -> None:
    """A result made from other code or data than planned would be stored under the wrong digest."""
    code = code_digest(step_file(job.step))
    edited = ["the code or a library"] if job.digests.get("code", code) != code else []
    if sources:
        from tagsvm.study.sources import fingerprint

        content = FileDigests(DIGEST_STORE)
        for source in sources:
            now = fingerprint(source.kind, Path(source.place), source.names, content, run.download_id)
            edited += [" ".join([source.place, *source.names])] if now != source.fingerprint else []
    if edited:
        raise InputError(f"Changed since this run began: {'; '.join(edited)}. Run the same command again.")


def run_job(run: Run, job_file: Path, threads: int) -> None:
    """Call the step, and put what it made in place."""
    sources: list[Source] = []

    def as_source(fields: dict[str, Any]) -> Any:
        if fields.keys() != Source.__annotations__.keys():
            return fields
        sources.append(Source(**fields))
        return sources[-1]

    job = Job(**json.loads(job_file.read_bytes(), object_hook=as_source) | {"threads": threads})
    print(
        json.dumps({"threads": threads, **job.wildcards, **job.arguments}, default=vars, ensure_ascii=False)
    )
    inputs = {
        name: list(map(Path, paths)) if isinstance(paths, list) else Path(paths)
        for name, paths in job.inputs.items()
    }
    step = import_step(job.step)
    if job.publishes or not job.outputs:
        files = step(job, **inputs, **job.arguments)
        _refuse_if_edited(run, job, sources)
        if job.publishes:
            names = [Path(path).relative_to(run.results_dir).as_posix() for path in job.outputs]
            published.publish(
                run.results_dir, f"{job.rule}-{job.name}", {name: files[name] for name in names}
            )
        return
    output = Path(job.outputs[0])
    if output.exists() and not run.forced:
        print("Another study has made this file meanwhile.")
        return
    if not run.forced:
        job.earlier = sorted(output.parent.glob(f"{job.name.rpartition('.')[0]}.{'?' * 16}.h5"))
    with replacing(output) as job.output:
        step(job, **inputs, **job.arguments)
        _refuse_if_edited(run, job, sources)


def _cause(error: Exception, rule: str) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"Out of memory. Use fewer --cores or, on a cluster, --set-resources {rule}:mem_mb=MEGABYTES."
    # HDF5 often fails again as it closes the file, and only words the reason.
    trace = "".join(traceback.format_exception(error))
    for reason in map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
        if reason in trace:
            return f"{reason}. Make room, then run the same command again: finished jobs are kept."
    return trace


def main(run_file: str, job_file: str, log_file: str, threads: str, place: str) -> int:
    """Warnings and a failure's cause go to the terminal as well as to the log."""
    os.environ["NUMBA_NUM_THREADS"] = threads
    logging.raiseExceptions = False  # a full disk is reported once, below
    logging.captureWarnings(True)
    logging.getLogger().addHandler(logging.StreamHandler())
    with suppress(OSError), ExitStack() as stack:
        try:
            log = stack.enter_context(
                Path(log_file).open("w", encoding="utf-8", errors="replace", buffering=1)
            )
            logging.getLogger().addHandler(logging.StreamHandler(log))
            stack.enter_context(redirect_stdout(log))
            run = Run.load(Path(run_file))
            if place == "cluster":
                print(f"running on {platform.node()}")
                # Nodes write to no cache that another node might be using.
                scratch = stack.enter_context(tempfile.TemporaryDirectory())
                os.environ.update(NUMBA_CACHE_DIR=scratch, MPLCONFIGDIR=scratch)
            else:
                run.end_job_with_run()
            run_job(run, Path(job_file), int(threads))
            return 0
        except KeyboardInterrupt:
            return 130
        except Exception as error:
            rule = Path(job_file).parent.name
            logging.error("\nError in %s: %s\n", rule, _cause(error, rule))
    return 1
