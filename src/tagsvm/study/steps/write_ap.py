"""Rule `write_ap`: the detectors' records, and where `tagsvm export` finds their models."""

import json
import os
from pathlib import Path

from tagsvm.study.job import Job
from tagsvm.study.steps.records import as_csv, read_records


def run(
    job: Job,
    evaluations: list[Path],
    recipes: list[Path],
    added_recipes: list[str],
    all_terms: dict[str, dict[str, list[str]]],
    folders: dict[str, str],
) -> dict[str, bytes]:
    baselines = read_records("baselines", recipes)
    added = [record for record in baselines if record["method"] in added_recipes]
    models = {
        "format_version": 1,
        "prepared": os.path.relpath(Path(folders["prepared"]).resolve(), Path(folders["results"]).resolve()),
        "files": [os.path.relpath(path, folders["work"]) for path in (*evaluations, *recipes)],
        "terms": all_terms,
    }
    return {
        "ap.csv": as_csv("ap", read_records("ap", evaluations) + added),
        "controls.csv": as_csv("controls", read_records("controls", evaluations)),
        "feature_ap.csv": as_csv("feature_ap", read_records("feature_ap", evaluations)),
        "baselines.csv": as_csv("baselines", baselines),
        "work/models.json": json.dumps(models).encode(),
    }
