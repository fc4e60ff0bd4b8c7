"""The study's results as long tables, read from the intermediate files."""

import io
import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tagsvm.data.spreadsheet import write_csv
from tagsvm.method.calibration import FAMILIES
from tagsvm.study.steps.entries import Entries, Entry

if TYPE_CHECKING:
    import pandas as pd

Record = dict[str, Any]

_KEYS = ["dataset", "concept", "selection", "n", "kernel", "method", "seed"]
_MEASURES = ["ap", "prior", "size", "positives", "label_error", "flags", "origin"]
COLUMNS = {
    # from the files of rule `evaluate`
    "ap": [*_KEYS, *_MEASURES],
    "controls": [*_KEYS, "control", "sizes", *_MEASURES],
    "feature_ap": [*_KEYS, "feature", *_MEASURES],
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
        *("mean_threshold_shift_size", "lambdas_without_threshold", "flags", "origin"),
    ],
    # `run_recipe`
    "baselines": ["dataset", "concept", "method", "seed", "ap", "prior", "flags", "origin"],
    # `cross_domain`
    "cross_domain_baseline": ["concept", "ap", "flags", "origin"],
}
_FIELDS = {"controls": "controls", "feature_ap": "feature_records"}


@cache
def read_entries(path: Path) -> list[Entry]:
    """A file's entries without their arrays. One file feeds several tables, and is parsed once."""
    with Entries(path) as entries:
        return json.loads(f"[{','.join(entries.texts[key] for key in entries.key_of.values())}]")


def read_records(kind: str, files: Iterable[Path]) -> list[Record]:
    """The records of one of the tables in `COLUMNS`."""
    field = _FIELDS.get(kind, "records")
    return [record for path in files for entry in read_entries(path) for record in entry.get(field, ())]


def as_frame(kind: str, records: list[Record], further: Sequence[str] = ()) -> "pd.DataFrame":
    """What could not be measured is NaN."""
    import pandas as pd

    frame = pd.DataFrame(records, columns=[*COLUMNS[kind], *further])
    # Without PyArrow, pandas' own type for text is slower to filter and group.
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), object))


def read_frame(kind: str, files: Iterable[Path]) -> "pd.DataFrame":
    return as_frame(kind, read_records(kind, files))


def as_csv(kind: str, records: list[Record], further: Sequence[str] = ()) -> bytes:
    """What could not be measured is an empty cell."""
    columns = [*COLUMNS[kind], *further]
    cells = ([record.get(column, "") for column in columns] for record in records)
    stream = io.StringIO()
    write_csv(stream, columns, ([cell if cell == cell else "" for cell in row] for row in cells))
    return stream.getvalue().encode()
