"""Rule `prepare_features`: all of a data set's features in one file, checked and in the images' order."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages, map_feature, write_features
from tagsvm.data.pictures.listing import name_some
from tagsvm.errors import InputError
from tagsvm.method.svm.wild import wild_rows
from tagsvm.study.job import Job, Source
from tagsvm.study.refusals import noting_refusal
from tagsvm.study.steps.feature_files import PreparedFeatures, annotate

Blocks = Iterator[tuple[str, np.ndarray]]  # a feature's name, and its next rows

logger = logging.getLogger(__name__)


def _from_lines(path: Path, name: str, expected: int) -> Blocks:
    """A text file with one line an image, as VIREO-374's extractor writes."""
    from tagsvm.data.libsvm import read_feature_lines

    lines = 0
    for block in read_feature_lines(path):
        lines += len(block)
        if lines <= expected:
            yield name, block
    if lines != expected:
        raise InputError(
            f"{path} has {lines:,} lines for {expected:,} images. Give each image one, in order."
        )


def _from_collection(source: Source, like: Source | None, ids: list[str], columns: dict[str, list]) -> Blocks:
    from tagsvm.data.collection.layout import stored_features
    from tagsvm.data.collection.stored import feature_columns, read_stored_feature

    files = stored_features(Path(source.place))
    in_order_of = stored_features(Path(like.place)) if like and like.kind == "features" else files
    for name in source.names:
        columns[name] = list(feature_columns(in_order_of[name]))
        yield name, read_stored_feature(files[name], ids, columns[name])


def _from_shards(shards: list[PreparedFeatures], present: np.ndarray) -> Blocks:
    for number, shard in enumerate(shards):
        present[number :: len(shards)] &= shard.readable
    for name in shards[0].about:
        values = np.empty((len(present), shards[0][name].shape[1]), np.float32)
        for number, shard in enumerate(shards):
            values[number :: len(shards)] = shard[name]
        yield name, values


def _wild(path: Path, name: str, images: StoredImages, present: np.ndarray, dataset: str) -> np.ndarray:
    """No test image decides which of the pool's are wild."""
    values = map_feature(path, name)
    in_pool = wild_rows(values, np.flatnonzero(present & ~images.is_test))
    in_all = wild_rows(values, np.flatnonzero(present))
    wild = np.union1d(in_pool, in_all[images.is_test[in_all]])
    if len(wild):
        ids = name_some([images.ids[row] for row in wild])
        logger.warning(
            "%s: '%s' is far from all other images' for %s. They are left out.", dataset, name, ids
        )
    return wild


def run(
    job: Job,
    images: Path,
    shards: list[Path],
    feature_source: Source | None,
    stored: list[str],
    columns_like: Source | None,
    downloaded: Path | None = None,
) -> None:
    dataset = job.wildcards["dataset"]
    computed = list(map(PreparedFeatures, shards))
    columns: dict[str, list] = {}
    with StoredImages(images) as prepared, noting_refusal(feature_source):
        count = len(prepared.is_test)
        present = np.ones(count, bool)
        parts = []
        if feature_source and feature_source.kind == "official":
            from tagsvm.data.official.features import read_features

            blocks, present = read_features(Path(feature_source.place), dataset, count, job.threads)
            parts.append(blocks)
        elif feature_source and feature_source.kind == "file":
            parts.append(_from_lines(Path(feature_source.place), stored[0], count))
        elif feature_source:
            parts.append(_from_collection(feature_source, columns_like, prepared.ids, columns))
        if computed:
            parts.append(_from_shards(computed, present))
        write_features(job.output, count, (block for part in parts for block in part), present)

        about = dict(computed[0].about) if computed else {}
        for name in stored:
            kind = f"file:{name}:{map_feature(job.output, name).shape[1]}"
            about[name] = {"kind": kind, "columns": columns.get(name, [])}
        wild = [_wild(job.output, name, prepared, present, dataset) for name in about]
        annotate(job.output, about, np.unique(np.concatenate(wild)).astype(np.intp))
