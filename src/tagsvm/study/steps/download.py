"""Rules `download_archives` and `download_models`.

Their outputs are empty marks, so that Snakemake never deletes a download.
"""

from pathlib import Path
from typing import Any

from tagsvm.study.job import Job, Source


def archives(job: Job, archives: Source, downloads: dict[str, Any]) -> None:
    from tagsvm.data.official.fetch import fetch

    dataset, part = archives.names
    fetch(Path(archives.place), dataset, part, **downloads)
    job.output.touch()


def models(job: Job, pretrained: list[str]) -> None:
    from tagsvm.data.pictures.catalogue import fetch_model

    for name in pretrained:
        fetch_model(name)
    job.output.touch()
