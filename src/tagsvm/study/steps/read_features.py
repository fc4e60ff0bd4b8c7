"""Rule `prepare_features` for a collection."""

from pathlib import Path

import numpy as np

from tagsvm.data.collection.features import extract_features, load_features
from tagsvm.data.imageset import StoredImages, write_features
from tagsvm.study.job import Job


def run(job: Job, images: Path, folder: str, names: list[str], from_pictures: bool) -> None:
    with StoredImages(images) as stored:
        ids = stored.ids
    features = (extract_features if from_pictures else load_features)(Path(folder), names, ids, job.threads)
    present = np.logical_and.reduce([feature.present for feature in features.values()])
    write_features(
        job.output, len(ids), ((name, feature.values) for name, feature in features.items()), present
    )
