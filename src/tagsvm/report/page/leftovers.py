"""Clears what a run from scratch would not have left in the results folder."""

from pathlib import Path

from tagsvm.data.files import PARTIAL_PREFIX
from tagsvm.study import stamps
from tagsvm.study.job import Job

FOLDERS = (".", "tables", "figures", "inputs")


def clear_leftovers(job: Job, planned: list[str]) -> None:
    """For the last job of a run, whose first output is in the results folder. `planned` names stamps."""
    found = list(Path(str(job.stamp)).parent.glob("[!.]*.json"))
    current = [stamp for stamp in found if stamp.name in planned]
    # Only what a current stamp vouches for is kept: a planned file may be left from other settings.
    keep = frozenset(path for stamp in current for path in stamps.listed(stamp))
    for stamp in set(found) - set(current):
        stamps.withdraw(stamp, keep)
    for folder in FOLDERS:
        for partial in (job.output.parent / folder).glob(f"{PARTIAL_PREFIX}*"):
            partial.unlink(missing_ok=True)
