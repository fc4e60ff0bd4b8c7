"""Rule `extract_features`: the features of one shard of a data set's pictures."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tagsvm.data.collection.features import extract_features
from tagsvm.data.imageset import StoredImages, write_features
from tagsvm.data.official.readers import locate_pictures
from tagsvm.study.job import Job, Source
from tagsvm.study.refusals import noting_refusal
from tagsvm.study.steps.feature_files import annotate


def run(
    job: Job,
    images: Path,
    picture_source: Source,
    model_source: Source,
    computed: list[str],
    shard_count: int,
    **downloaded: Path,
) -> None:
    with StoredImages(images) as stored, noting_refusal(picture_source):
        names: Sequence[str | None] = stored.ids
        place = Path(picture_source.place)
        if picture_source.kind == "official":
            place, names = locate_pictures(place, job.wildcards["dataset"], stored.ids)
    own = names[job.wildcards["shard"] :: shard_count]
    present = np.array([name is not None for name in own], bool)
    features = extract_features(place, computed, [name for name in own if name is not None], job.threads)
    blocks = []
    for name, feature in features.items():
        values = np.zeros((len(own), feature.values.shape[1]), np.float32)
        values[present] = feature.values
        blocks.append((name, values))
    present[present] = np.all([feature.present for feature in features.values()], axis=0)
    write_features(job.output, len(own), blocks, present)
    about = {name: {"kind": feature.kind, "columns": []} for name, feature in features.items()}
    annotate(job.output, about, np.empty(0, np.intp))
