"""What each command does with its arguments: tables to standard output, notes to the log."""

import io
import logging
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tagsvm
from tagsvm.data.spreadsheet import write_csv

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


def _print_table(header: list[str], *columns: Iterable[object]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as images.csv is, whatever the locale
    write_csv(sys.stdout, header, zip(*columns, strict=True))


def _print_frame(table: "pd.DataFrame") -> None:
    cells = table.astype(object).where(table.notna(), None)
    _print_table(list(table.columns), *(cells[column] for column in table.columns))


def keywords(**arguments: Any) -> None:
    _print_frame(tagsvm.keywords(**arguments).astype({"learnable": int}))


def tag(undo: bool = False, **arguments: Any) -> None:
    table = tagsvm.tag(undo=undo, **arguments)
    if not undo:
        _print_frame(table)


def audit(**arguments: Any) -> None:
    _print_frame(tagsvm.audit(**arguments))


def rank(**arguments: Any) -> None:
    ranking = tagsvm.rank(**arguments)
    columns = (ranking.scores, ranking.probabilities, ranking.labels.astype(int))
    _print_table(
        ["id", "score", "probability", "label"], ranking.ids, *(column.tolist() for column in columns)
    )


def _save_detector(
    make: Callable[..., "tagsvm.Detector"], output: Path, arguments: dict[str, Any]
) -> "tagsvm.Detector":
    from tagsvm.tool.detector import check_detector_path

    check_detector_path(output := output.expanduser())
    detector = make(**arguments)
    detector.save(output)
    return detector


def train(output: Path, **arguments: Any) -> None:
    detector = _save_detector(tagsvm.train, output, arguments)
    photos, matches = detector.training["photos"], detector.training["matches"]
    features = ", ".join(detector.features)
    logger.info(
        "Wrote %s, from %s photos of which %s match. Features: %s.",
        output,
        f"{photos:,}",
        f"{matches:,}",
        features,
    )


def export(output: Path, **arguments: Any) -> None:
    detector = _save_detector(tagsvm.export, output, arguments)
    logger.info("Wrote %s. Features: %s.", output, ", ".join(detector.features))


def search(photos: list[Path], **arguments: Any) -> None:
    hits = tagsvm.search(photos=photos[0] if len(photos) == 1 else photos, **arguments)
    _print_table(["id", "score"], hits.ids, hits.scores)


def harvest(**arguments: Any) -> None:
    logger.info("%s.", tagsvm.harvest(**arguments))


COMMANDS: dict[str, Callable[..., None]] = {
    "keywords": keywords,
    "tag": tag,
    "audit": audit,
    "rank": rank,
    "train": train,
    "export": export,
    "search": search,
    "harvest": harvest,
}
