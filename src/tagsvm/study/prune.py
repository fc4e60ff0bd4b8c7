"""Rules `prune` and `prune_prepared`: delete the intermediates that the present settings do not use."""

import re
import sys
from pathlib import Path

from tagsvm.data.files import PARTIAL_PREFIX
from tagsvm.study.plan import Plan

# Only files that the workflow names, so that anything else kept in these folders is safe.
OURS = re.compile(rf".*\.[0-9a-f]{{16}}\.(h5|log|ready)|{re.escape(PARTIAL_PREFIX)}.*")


def prune(plan: Plan, folder: Path) -> str:
    """Delete the unused files under `folder`, and say how much that freed."""
    used = {Path(path) for job in plan.jobs.values() for path in (*job.outputs, job.log)}
    unused = [path for path in folder.rglob("*") if OURS.fullmatch(path.name) and path not in used]
    freed = sum(path.stat().st_size for path in unused)
    for path in unused:
        path.unlink()
    return f"Removed {len(unused)} files ({freed / 1e6:.0f} MB) from {folder}."


if __name__ == "__main__":
    print(prune(Plan.load(Path(sys.argv[1])), Path(sys.argv[2])))
