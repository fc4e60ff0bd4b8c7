"""Stamps say which digest the results under fixed names, such as ap.csv, were made from."""

import json
import os
from pathlib import Path

from tagsvm.data.files import write_text
from tagsvm.study.job import Job


def listed(stamp: Path) -> list[Path]:
    """The results that a stamp stands for."""
    return [Path(os.path.normpath(stamp.parent / name)) for name in json.loads(stamp.read_bytes())["files"]]


def withdraw(stamp: Path, keep: frozenset[Path] = frozenset()) -> None:
    """Remove the results that a stamp lists, then the stamp."""
    for result in set(listed(stamp)) - keep:
        result.unlink(missing_ok=True)
    stamp.unlink()


def withdraw_older(job: Job) -> None:
    """Remove this job's earlier results, so that going back to earlier settings makes them again."""
    if job.stamp:
        stamp = Path(job.stamp)
        for older in stamp.parent.glob(f"{stamp.stem.rpartition('.')[0]}.{'?' * 16}.json"):
            withdraw(older)


def mark_current(job: Job) -> None:
    """Record that the job's results are complete."""
    if job.stamp:
        stamp = Path(job.stamp)
        files = [os.path.relpath(output, stamp.parent) for output in job.outputs]
        write_text(stamp, json.dumps({"format_version": 1, "files": files}))
