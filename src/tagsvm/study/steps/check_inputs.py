"""Rules `check_tags` and `check_features`: once data has been read without fault, record its files."""

import json
from pathlib import Path
from typing import Any

from tagsvm.data.files import without_place
from tagsvm.study.digests import FileDigests, digest
from tagsvm.study.job import Job, Source
from tagsvm.study.run import DIGEST_STORE
from tagsvm.study.sources import source_files

LISTED_FILES = 20


def _describe(source: Source, checksums: dict[str, str], content: FileDigests) -> list[dict[str, Any]]:
    place = Path(source.place)
    if source.kind == "official":
        from tagsvm.data.official.describe import describe

        return describe(place, source.names[0], source.names[1], checksums, content)
    files = source_files(source.kind, place, source.names)
    if len(files) <= LISTED_FILES:
        found = [(without_place(str(path)), path.stat().st_size, content(path)) for path in files]
    else:
        name = f"{without_place(source.place)} ({len(files):,} files)"
        found = [(name, sum(path.stat().st_size for path in files), digest(sorted(map(content, files))))]
    own = {"obtained": "own file", "pin": "none"}
    return [{"file": name, "bytes": size, "sha256": sha256, **own} for name, size, sha256 in found]


def _listing(sources: list[Source], checksums: dict[str, str]) -> bytes:
    content = FileDigests(DIGEST_STORE)
    found = [one for source in sources for one in _describe(source, checksums, content)]
    files = {(one["file"], one["sha256"]): one for one in found}
    listing = {"format_version": 1, "written_by": "tagsvm", "files": list(files.values())}
    return json.dumps(listing, indent=1).encode()


def tags(job: Job, tag_sources: list[Source], checksums: dict[str, str], **_: Any) -> dict[str, bytes]:
    return {"inputs/tags.json": _listing(tag_sources, checksums)}


def features(
    job: Job, feature_sources: list[Source], checksums: dict[str, str], **_: Any
) -> dict[str, bytes]:
    return {"inputs/features.json": _listing(feature_sources, checksums)}
