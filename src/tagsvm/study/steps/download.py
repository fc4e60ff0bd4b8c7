"""Rule `download_*`: settle the official inputs before anything reads them."""

from pathlib import Path
from typing import Any

from tagsvm.data.files import write_text
from tagsvm.data.official.fetch import settle
from tagsvm.study.job import Job


def run(job: Job, data_dir: str, needs: list[list[str]], later: list[list[str]], **options: Any) -> None:
    """The outputs are markers, so that Snakemake never deletes an archive."""
    settle(
        Path(data_dir),
        [(name, part) for name, part in needs],
        [(name, part) for name, part in later],
        **options,
    )
    for marker in job.outputs:
        write_text(Path(marker), "")
