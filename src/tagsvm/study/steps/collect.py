"""Rules `write_ap` and `write_baselines`: the detectors' records, and where their models are."""

import json
import os
from pathlib import Path

from tagsvm.study.job import Job
from tagsvm.study.steps.records import as_csv, read_records

Terms = dict[str, dict[str, list[str]]]  # by data set and concept


def _model_index(files: list[Path], all_terms: Terms, folders: dict[str, str]) -> bytes:
    """What `tagsvm export` starts from."""
    index = {
        "format_version": 1,
        "prepared": os.path.relpath(Path(folders["prepared"]).resolve(), Path(folders["results"]).resolve()),
        "files": [os.path.relpath(path, folders["work"]) for path in files],
        "terms": all_terms,
    }
    return json.dumps(index).encode()


def ap(
    job: Job, evaluations: list[Path], recipes: list[Path], all_terms: Terms, folders: dict[str, str]
) -> dict[str, bytes]:
    return {
        "ap.csv": as_csv("ap", read_records("ap", [*evaluations, *recipes])),
        "controls.csv": as_csv("controls", read_records("controls", evaluations)),
        "feature_ap.csv": as_csv("feature_ap", read_records("feature_ap", evaluations)),
        "work/models/ap.json": _model_index([*evaluations, *recipes], all_terms, folders),
    }


def baselines(job: Job, recipes: list[Path], all_terms: Terms, folders: dict[str, str]) -> dict[str, bytes]:
    return {
        "baselines.csv": as_csv("baselines", read_records("baselines", recipes)),
        "work/models/baselines.json": _model_index(recipes, all_terms, folders),
    }
