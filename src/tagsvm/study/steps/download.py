"""Rules `download_archives` and `download_models`.

Their outputs are empty marks, so that Snakemake never deletes a download.
"""

from pathlib import Path
from typing import Any

from tagsvm.errors import InputError
from tagsvm.study.job import Job, Source

_GOING_ON = "`tagsvm study` goes on without it. So does `snakemake` with downloads: {skip_missing: true}."


def archives(job: Job, archives: Source, downloads: dict[str, Any]) -> None:
    from tagsvm.data.official.fetch import fetch

    dataset, part = archives.names
    try:
        fetch(Path(archives.place), dataset, part, **downloads)
    except InputError as error:
        raise InputError(f"{error}\n{_GOING_ON}") from None
    job.output.touch()


def models(job: Job, pretrained: list[str]) -> None:
    from tagsvm.data.pictures.pretrained import fetch_model

    for name in pretrained:
        fetch_model(name)
    job.output.touch()
