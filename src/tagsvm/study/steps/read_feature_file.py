"""Rule `prepare_features` for a text file with one line an image, as VIREO-374's extractor writes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages, write_features
from tagsvm.data.libsvm import read_feature_lines
from tagsvm.errors import InputError
from tagsvm.study.job import Job


def run(job: Job, images: Path, path: str, name: str) -> None:
    with StoredImages(images) as stored:
        expected = len(stored.is_test)

    def blocks() -> Iterator[tuple[str, np.ndarray]]:
        lines = 0
        for block in read_feature_lines(Path(path)):
            lines += len(block)
            if lines <= expected:
                yield name, block
        if lines != expected:
            raise InputError(
                f"{path} has {lines:,} lines for {expected:,} images. Give each image one line, in order."
            )

    write_features(job.output, expected, blocks())
