"""Rules `check_*`: once all the data has been read without fault, record the files that it came from."""

import json
from pathlib import Path
from typing import Any

from tagsvm.data.files import write_text
from tagsvm.data.fingerprints import file_digest
from tagsvm.data.official.fetch import describe
from tagsvm.study.digests import FileDigests
from tagsvm.study.job import Job
from tagsvm.study.plan import DIGEST_STORE
from tagsvm.study.sources import fingerprint, source_files

LISTED_FILES = 20


def _describe(source: list[str], checksums: dict[str, str]) -> list[dict[str, Any]]:
    if source[0] == "official":
        return describe(Path(source[1]), source[2], source[3], checksums)
    files, own = source_files(source), {"obtained": "own file", "pin": "none"}
    if len(files) <= LISTED_FILES:
        return [
            {"file": str(path), "bytes": path.stat().st_size, "sha256": file_digest(path), **own}
            for path in files
        ]
    size, joint = sum(path.stat().st_size for path in files), fingerprint(source, FileDigests(DIGEST_STORE))
    return [{"file": f"{source[1]} ({len(files):,} files)", "bytes": size, "sha256": joint, **own}]


def run(job: Job, prepared: list[Path], sources: list[list[str]], checksums: dict[str, str]) -> None:
    files = {(one["file"], one["sha256"]): one for source in sources for one in _describe(source, checksums)}
    write_text(job.output, json.dumps({"format_version": 1, "files": list(files.values())}, indent=1))
