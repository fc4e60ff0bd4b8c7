"""Rules `collect_*`: ap.csv, tag_ap.csv and concepts.csv."""

from pathlib import Path

from tagsvm.data.files import replacing
from tagsvm.data.spreadsheet import write_csv
from tagsvm.study.job import Job
from tagsvm.study.records import read_records


def run(job: Job, parts: list[Path], checked: Path, kind: str) -> None:
    records = read_records(kind, parts)
    cells = records.astype(object).where(records.notna(), "")
    with replacing(job.output) as temporary, temporary.open("w", encoding="utf-8", newline="") as stream:
        write_csv(stream, list(records.columns), cells.itertuples(index=False))
