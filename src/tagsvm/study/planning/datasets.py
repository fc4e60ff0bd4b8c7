"""What the planner must know of a data set before reading it: its concepts, features and rough size."""

import sys
from dataclasses import dataclass
from pathlib import Path

from tagsvm.data.collection import layout
from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.official import catalogue
from tagsvm.errors import InputError, suggest
from tagsvm.method.svm.memory import check_size
from tagsvm.study.planning.costs import Size
from tagsvm.study.settings import OFFICIAL, Settings

_OFFICIAL_SIZES = {
    "nuswide": (161_789, 107_859, sum(catalogue.NUSWIDE_FEATURE_WIDTHS.values())),
    "mirflickr": (975_000, 25_000, 150),
}
_COMPUTED_DIMENSIONS = 400  # a guess on the high side, for a feature that is computed from pictures


@dataclass(frozen=True)
class Dataset:
    """`folder` is None for an official data set. `features` gives each one's non-linear kernel."""

    name: str
    folder: Path | None
    concepts: dict[str, list[str]]
    features: dict[str, str]
    size: Size


def _collection_size(folder: Path, features: list[str]) -> tuple[int, int, int]:
    if table := layout.images_table(folder):
        images = table.read_bytes().count(b"\n") + 1
    else:
        images = len(layout.tag_files(folder)) + 1
    stored = layout.stored_features(folder)
    # Compression seldom leaves less than two bytes a number.
    widths = [
        stored[name].stat().st_size // (2 * images) if name in stored else _COMPUTED_DIMENSIONS
        for name in features
    ]
    return images, images // 2, sum(widths)


def _terms_file(settings: Settings, name: str, folder: Path | None) -> Path:
    if own := settings.dataset(name).terms:
        return Path(own)
    return (
        folder / "concepts.yaml" if folder else Path(catalogue.__file__).with_name("terms") / f"{name}.yaml"
    )


def describe_dataset(settings: Settings, name: str, with_concepts: bool = True) -> Dataset:
    """An official data set or a collection, with the concepts that the settings keep."""
    folder = None if name in OFFICIAL else Path(settings.collections[name].path)
    features: dict[str, str] = dict(settings.dataset(name).features or {})
    if folder and settings.dataset(name).features is None and layout.stored_features(folder):
        features = dict(layout.default_features(folder))
    pool, test, dimensions = _collection_size(folder, list(features)) if folder else _OFFICIAL_SIZES[name]
    concepts = read_concepts(_terms_file(settings, name, folder)) if with_concepts else {}
    if settings.concepts:
        concepts = {concept: terms for concept, terms in concepts.items() if concept in settings.concepts}
    return Dataset(
        name, folder, concepts, features, Size(pool, test, len(concepts), dimensions, len(features))
    )


def study_datasets(settings: Settings) -> list[Dataset]:
    """The data sets that have a concept to run."""
    datasets = [describe_dataset(settings, name) for name in settings.datasets]
    for concept in settings.concepts:
        if not any(concept in dataset.concepts for dataset in datasets):
            known = [
                name
                for one in datasets
                for name in read_concepts(_terms_file(settings, one.name, one.folder))
            ]
            raise InputError(f"concepts: no data set has '{concept}'. {suggest(concept, known)}")
    for dataset in datasets:
        if dataset.folder and not dataset.features and layout.has_pictures(dataset.folder):
            built_in = ", ".join(f"{name}: {kernel}" for name, kernel in layout.DEFAULT_FEATURES.items())
            print(
                f"{dataset.name} has no features, so it gets the tag experiments only. To train on its "
                f"pictures, set collections.{dataset.name}.features to {{{built_in}}}.",
                file=sys.stderr,
            )
        if dataset.features and "nonlinear" in settings.svm.kernels:
            try:
                check_size(
                    "non-linear", min(2 * max(settings.dataset(dataset.name).sizes), dataset.size.pool)
                )
            except InputError as error:
                raise InputError(f"{dataset.name}.sizes: a training set holds 2N images. {error}") from None
    return [dataset for dataset in datasets if dataset.concepts]
