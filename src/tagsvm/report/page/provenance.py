"""Where the results came from: inputs, software and time."""

import json
import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from tagsvm.report.tables.model import Column, Row, Table, numbers

PACKAGES = (
    "tagsvm",
    "snakemake",
    "numpy",
    "scipy",
    "numba",
    "nltk",
    "PyStemmer",
    "h5py",
    "pandas",
    "matplotlib",
    "pillow",
)


def input_files(checks: list[Path]) -> list[dict[str, Any]]:
    """The records of the rules `check_*`, each file once."""
    files = [one for path in checks for one in json.loads(path.read_bytes())["files"]]
    return list({(one["file"], one["sha256"]): one for one in files}.values())


def versions() -> dict[str, str]:
    """Those of the packages that are installed, as this page is made."""
    found = {"Python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def _cost(log: str) -> dict[str, float] | None:
    """None for a log that was deleted or cut short."""
    with suppress(OSError, IndexError, ValueError):
        return json.loads(Path(log).read_bytes().splitlines()[-1])
    return None


def time_table(logs: dict[str, list[str]]) -> Table:
    """`logs` go by rule."""
    rows, missing = [], 0
    for rule, paths in logs.items():
        costs = list(filter(None, map(_cost, paths)))
        missing += len(paths) - len(costs)
        totals = [
            sum(cost[key] for cost in costs) if costs else float("nan") for key in ("seconds", "cpu_seconds")
        ]
        memory = max((cost["memory_mb"] for cost in costs), default=float("nan"))
        rows.append(Row([rule, *numbers([len(paths), *totals, memory])], ""))
    columns = [
        Column("Rule"),
        Column("Jobs", 0),
        Column("Seconds", 1),
        Column("CPU seconds", 1),
        Column("Peak MB", 0),
    ]
    notes = ["Summed over a rule's jobs as each last ran, without work taken over from earlier runs."]
    notes += [f"Jobs with no log, whose time is unknown: {missing}."] if missing else []
    return Table("time", "Time", "What each stage cost, downloads and this page aside.", columns, rows, notes)
