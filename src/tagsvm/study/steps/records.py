"""The study's results as long tables, read from the intermediate files."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from tagsvm.method.calibration import FAMILIES
from tagsvm.study.entries import read_entries

COLUMNS = {
    # from the files of rule `evaluate`
    "ap": [
        *("dataset", "concept", "selection", "n", "kernel", "method", "seed", "ap"),
        *("prior", "size", "positives", "label_error", "flags", "origin"),
    ],
    # `rank_tags`
    "tag_ap": [
        *("dataset", "concept", "metric", "ap", "ap_eq14", "ap_name", "prior"),
        *("ap_all", "ap_eq14_all", "ap_name_all", "prior_all", "flags", "origin"),
    ],
    # `diagnose`
    "concepts": [
        *("dataset", "concept", "terms", "words", "matches", "threshold", "positives", "score_range"),
        *(f"js_{side}_{family}" for side in ("relevant", "non_relevant") for family in FAMILIES),
        *("lambda_a", "lambda_b", "threshold_a", "threshold_b", "mean_threshold_shift"),
        *("lambdas_without_threshold", "flags", "origin"),
    ],
    # `refined`
    "refined": ["dataset", "concept", "ap", "prior", "flags", "origin"],
    # `cross_domain`
    "baseline": ["concept", "ap", "flags", "origin"],
}


def read_records(kind: str, files: Iterable[Path]) -> pd.DataFrame:
    """One of the tables of `COLUMNS`. What could not be measured is NaN."""
    rows = [record for path in files for _, entry in read_entries(path) for record in entry["records"]]
    return pd.DataFrame(rows, columns=COLUMNS[kind])
