"""Rule `prepare_images` for a collection."""

from pathlib import Path

from tagsvm.data.collection.images import read_images
from tagsvm.data.imageset import write_images
from tagsvm.errors import InputError
from tagsvm.study.job import Job


def run(job: Job, folder: str) -> None:
    images = read_images(Path(folder))
    if images.is_test.all():
        raise InputError(f"{folder} has no `train` row to learn from. Check the column `split`.")
    write_images(job.output, images)
