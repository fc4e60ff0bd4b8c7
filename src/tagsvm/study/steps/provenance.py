"""Where a run's results came from: the code, the libraries, the inputs and the time."""

import csv
import json
import platform
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from tagsvm.study.digests import library_version

_LIBRARIES = ("tagsvm", "snakemake", "pandas", "matplotlib", "jinja2")


def commit(workflow_dir: Path) -> str | None:
    """Of the checkout, or of the git address that the package was installed from."""
    if (workflow_dir / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            git = [
                "git",
                "describe",
                "--always",
                "--abbrev=40",
                "--exclude=*",
                "--dirty= with uncommitted edits",
            ]
            return subprocess.run(
                git, cwd=workflow_dir, capture_output=True, text=True, check=True
            ).stdout.strip()
    with suppress(metadata.PackageNotFoundError):
        origin = json.loads(metadata.distribution("tagsvm").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    return None


def versions(deciding: dict[str, str]) -> dict[str, str]:
    """`deciding` are the libraries in the digests of the run's jobs."""
    own = {name: version for name in _LIBRARIES if (version := library_version(name))}
    return {"Python": platform.python_version()} | own | deciding


def input_files(listings: list[Path]) -> list[dict[str, Any]]:
    """The records of the rules `check_*`, each file once."""
    files = [one for path in listings for one in json.loads(path.read_bytes())["files"]]
    return list({(one["file"], one["sha256"]): one for one in files}.values())


def times(benchmarks: list[Path]) -> dict[str, dict[str, float]]:
    """By rule, from Snakemake's benchmark files. A job that another study ran has none here."""
    found: dict[str, dict[str, float]] = {}
    for path in filter(Path.exists, reversed(benchmarks)):
        for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"):
            seconds, cpu_seconds, memory_mb = (
                0.0 if row[name] in ("NA", "-") else float(row[name]) for name in ("s", "cpu_time", "max_rss")
            )
            total = found.setdefault(
                path.parent.name, dict.fromkeys(("jobs", "seconds", "cpu_seconds", "memory_mb"), 0)
            )
            total["jobs"] += 1
            total["seconds"] += seconds
            total["cpu_seconds"] += cpu_seconds
            total["memory_mb"] = max(total["memory_mb"], memory_mb)
    return found
