"""Rules `prune` and `prune_prepared`: delete the intermediates that the present settings do not use."""

import logging
import re
from pathlib import Path

from tagsvm.data.files import PARTIAL_PREFIX
from tagsvm.study.job import Job

# Only files that the workflow names, so that anything else kept in these folders is safe.
_OURS = re.compile(rf".*\.([0-9a-f]{{16}})\.(?:h5|log|tsv|ready|json)|{re.escape(PARTIAL_PREFIX)}.*")

logger = logging.getLogger(__name__)


def _prune(folder: Path, digests_in_use: list[str]) -> None:
    used = set(digests_in_use)
    unused = [
        path for path in folder.rglob("*") if (ours := _OURS.fullmatch(path.name)) and ours[1] not in used
    ]
    freed = sum(path.stat().st_size for path in unused)
    for path in unused:
        path.unlink()
    logger.warning("Removed %d files (%.0f MB) from %s.", len(unused), freed / 1e6, folder)


def work(job: Job, folders: dict[str, str], digests_in_use: list[str]) -> None:
    _prune(Path(folders["work"]), digests_in_use)


def prepared(job: Job, folders: dict[str, str], digests_in_use: list[str]) -> None:
    _prune(Path(folders["prepared"]), digests_in_use)
