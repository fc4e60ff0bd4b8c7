"""The record of the official files that a study read."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tagsvm.data.fingerprints import file_digest
from tagsvm.data.official.addresses import pin_of, whose_copy
from tagsvm.data.official.inputs import Located, listing_digest, locate_part, source_path
from tagsvm.data.official.members import generated_counts


def describe(
    data_dir: Path,
    dataset: str,
    part: str,
    checksums: Mapping[str, str] | None = None,
    digest: Callable[[Path], str] = file_digest,
) -> list[dict[str, Any]]:
    """For each file that is read: `file`, `bytes`, `sha256`, `obtained`, `pin` and `copy`.

    `obtained` is "by hand", "NLTK data" or "downloaded"; `pin` is "matches", "differs" or "none"; `copy` says
    in words whose copy it is. `digest` gives a file's SHA-256.
    """
    records = {}
    for found in locate_part(data_dir, dataset, part):
        source = _source(found)
        pin = pin_of(found.archive, source, checksums or {}) if found.archive else ""
        copy = _whose(found, source)
        for path in found.files:
            sha256, size = listing_digest(path) if path.is_dir() else (digest(path), path.stat().st_size)
            records[path] = {
                "file": path.name,
                "bytes": size,
                "sha256": sha256,
                "obtained": found.obtained,
                "pin": _pin_verdict(path, pin, sha256),
                "copy": copy,
            }
    return list(records.values())


def _source(found: Located) -> str:
    """Nothing for a file that was not downloaded, or was before sources were recorded."""
    if found.obtained != "downloaded" or not source_path(found.place).is_file():
        return ""
    return source_path(found.place).read_text(encoding="utf-8").strip()


def _whose(found: Located, source: str) -> str:
    if found.archive and source:
        owner = whose_copy(found.archive, source)
    else:
        owner = "not recorded" if found.obtained == "downloaded" else "your own"
    if not (mark := generated_counts([found])):
        return owner
    kind = f"a stand-in: {mark['stand_in']}" if "stand_in" in mark else "generated"
    return f"{kind}; {owner}" if source else kind


def _pin_verdict(path: Path, pin: str, sha256: str) -> str:
    if not pin:
        return "none"
    algorithm, _, expected = pin.partition(":")
    checksum = sha256 if algorithm == "sha256" else file_digest(path, algorithm)
    return "matches" if checksum == expected else "differs"
