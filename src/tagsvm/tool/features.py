"""The features that a detector is trained on, and the same again for the photos that it searches."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tagsvm.data.collection.features import STORED_PREFIX, extract_features, load_features
from tagsvm.data.collection.layout import has_pictures, stored_features
from tagsvm.data.pictures.catalogue import BACKBONE_PREFIX, BUILT_IN, SIGLIP2, computed_feature, model_files
from tagsvm.data.pictures.feature import Feature
from tagsvm.errors import InputError
from tagsvm.tool.arguments import Words, as_list

ALL_BUILT_IN = "built-in"  # as a feature's name, this stands for the five


def training_features(
    folder: Path, names: Words | None, from_pictures: bool, ids: Sequence[str], threads: int
) -> dict[str, Feature]:
    """The named features, or else the collection's stored ones, or else `siglip2`."""
    if names is not None:
        names = [full for name in as_list(names, "features", SIGLIP2) for full in _spelt_out(name)]
    elif stored := [] if from_pictures else list(stored_features(folder)):
        names = stored
    elif from_pictures or has_pictures(folder):
        names = [SIGLIP2]
    else:
        raise InputError(f"{folder} has neither pictures nor features. Add images/, images.zip or features/.")
    return (extract_features if from_pictures else load_features)(folder, names, ids, threads)


def _spelt_out(name: str) -> list[str]:
    if name == ALL_BUILT_IN:
        return list(BUILT_IN)
    # A backbone's folder must be found again from another working folder.
    return [f"{BACKBONE_PREFIX}{files[0].parent.absolute()}" if (files := model_files(name)) else name]


def same_features(
    photos: Path | Sequence[Path],
    kinds: Mapping[str, str],
    ids: Sequence[str],
    threads: int,
    columns: Mapping[str, Sequence[str]] | None = None,
) -> list[Feature]:
    """The features of these names, kinds and columns. A computed one is never read from a file."""
    stored = [name for name, kind in kinds.items() if kind.startswith(STORED_PREFIX)]
    computed = [name for name in kinds if name not in stored]
    features = {}
    if isinstance(photos, Path):
        _check_available(photos, stored, computed)
        features = load_features(photos, stored, ids, columns=columns)
    for name, kind in kinds.items():
        if (found := features[name].kind if name in features else _computed_kind(name, kind)) != kind:
            raise InputError(
                f"The detector was trained on '{name}' of the kind {kind}, but here it is {found}. "
                "Give it the same feature or model files as in training, or train it again."
            )
    features |= extract_features(photos, computed, ids, threads, kinds)
    return [features[name] for name in kinds]


def _check_available(folder: Path, stored: list[str], computed: list[str]) -> None:
    if lacking := [name for name in stored if name not in stored_features(folder)]:
        raise InputError(
            f"The detector was trained on stored features, and {folder} has no file in features/ for "
            f"{', '.join(lacking)}. Add the files or, to search any photos, train again with --from-pictures."
        )
    if computed and not has_pictures(folder):
        raise InputError(
            f"The detector computes its features from pictures, and {folder} holds none. "
            "Add them, or train a detector on stored features that this collection has."
        )


def _computed_kind(name: str, wanted: str) -> str:
    """Known without opening a picture, so that a refusal comes at once."""
    from tagsvm.data.pictures.extract import extractor

    return extractor(name, 1, wanted).kind if computed_feature(name) else "unknown"
