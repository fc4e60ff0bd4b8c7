"""Rules `prepare_*` for the official archives."""

from pathlib import Path

from tagsvm.data.imageset import StoredImages, write_features, write_images
from tagsvm.data.official import mirflickr, nuswide
from tagsvm.study.job import Job

READERS = {"nuswide": nuswide, "mirflickr": mirflickr}


def images(job: Job, data_dir: str, dataset: str) -> None:
    write_images(job.output, READERS[dataset].read_images(Path(data_dir)))


def features(job: Job, images: Path, data_dir: str, dataset: str) -> None:
    with StoredImages(images) as stored:
        write_features(job.output, len(stored.is_test), READERS[dataset].read_features(Path(data_dir)))
