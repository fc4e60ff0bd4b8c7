"""Where a run's results came from: the code, the libraries, the inputs and the time."""

import csv
import json
import math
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


def times(benchmarks: dict[str, bool]) -> dict[str, dict[str, float]]:
    """By rule, from Snakemake's benchmark files. A job that another study ran has none here."""
    found: dict[str, dict[str, float]] = {}
    for file, is_long in reversed(benchmarks.items()):
        if not (path := Path(file)).exists():
            continue
        for row in csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t"):
            total = found.setdefault(path.parent.name, {"jobs": 0, "seconds": 0, "memory_mb": math.nan})
            total["jobs"] += 1
            total["seconds"] += float(row["s"])
            # Of a short job, Snakemake may have seen only the launcher.
            if is_long and row["max_rss"] not in ("NA", "-"):
                total["memory_mb"] = max(float(row["max_rss"]), total["memory_mb"])  # drops the NaN
    return found
