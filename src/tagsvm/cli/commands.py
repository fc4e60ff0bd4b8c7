"""What each command does with its arguments: tables to standard output, notes to the log."""

import io
import logging
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import tagsvm
from tagsvm.data.spreadsheet import write_csv

logger = logging.getLogger(__name__)


def _print_table(header: list[str], *columns: Iterable[object]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as images.csv is, whatever the locale
    write_csv(sys.stdout, header, zip(*columns, strict=True))


def rank(**arguments: Any) -> None:
    ranking = tagsvm.rank(**arguments)
    columns = (ranking.scores, ranking.probabilities, ranking.labels.astype(int))
    _print_table(
        ["id", "score", "probability", "label"], ranking.ids, *(column.tolist() for column in columns)
    )


def train(output: Path, **arguments: Any) -> None:
    from tagsvm.tool.detector import check_detector_path

    check_detector_path(output := output.expanduser())
    detector = tagsvm.train(**arguments)
    detector.save(output)
    photos, matches = detector.training["photos"], detector.training["matches"]
    features = ", ".join(detector.features)
    logger.info(
        "Wrote %s, from %s photos of which %s match. Features: %s.",
        output,
        f"{photos:,}",
        f"{matches:,}",
        features,
    )


def search(**arguments: Any) -> None:
    hits = tagsvm.search(**arguments)
    _print_table(["id", "score"], hits.ids, hits.scores)


def harvest(**arguments: Any) -> None:
    logger.info("%s.", tagsvm.harvest(**arguments))


COMMANDS: dict[str, Callable[..., None]] = {
    "rank": rank,
    "train": train,
    "search": search,
    "harvest": harvest,
}
