"""The features that a detector is trained on, and the same again for the photos that it searches."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tagsvm.data.collection.features import extract_features, load_features
from tagsvm.data.collection.layout import (
    BACKBONE_PREFIX,
    DEFAULT_FEATURES,
    backbone_files,
    default_features,
    has_pictures,
    stored_features,
)
from tagsvm.data.pictures.feature import Feature
from tagsvm.errors import InputError
from tagsvm.tool.arguments import Words, as_list

STORED_PREFIX = "file:"  # of a feature's kind


def training_features(
    folder: Path, names: Words | None, from_pictures: bool, ids: Sequence[str], threads: int
) -> dict[str, Feature]:
    """The named features, or else the collection's default ones."""
    if names is not None:
        names = [_findable(name) for name in as_list(names, "features", "colour_histogram")]
    elif not (names := list(DEFAULT_FEATURES if from_pictures else default_features(folder))):
        raise InputError(f"{folder} has neither pictures nor features. Add images/, images.zip or features/.")
    return (extract_features if from_pictures else load_features)(folder, names, ids, threads)


def _findable(name: str) -> str:
    """A backbone's folder must be found again from another working folder."""
    return f"{BACKBONE_PREFIX}{files[0].parent.absolute()}" if (files := backbone_files(name)) else name


def same_features(folder: Path, kinds: Mapping[str, str], ids: Sequence[str], threads: int) -> list[Feature]:
    """The features of these names and kinds. One computed from pictures is never read from a file."""
    stored = [name for name, kind in kinds.items() if kind.startswith(STORED_PREFIX)]
    computed = [name for name in kinds if name not in stored]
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
    features = load_features(folder, stored, ids)
    found = {name: features[name].kind if name in stored else _computed_kind(name) for name in kinds}
    for name, kind in kinds.items():
        if found[name] != kind:
            raise InputError(
                f"The detector was trained on '{name}' of the kind {kind}, but here it is {found[name]}. "
                "Give it the same feature or model files as in training, or train it again."
            )
    features |= extract_features(folder, computed, ids, threads)
    return [features[name] for name in kinds]


def _computed_kind(name: str) -> str:
    """Known without opening a picture, so that a refusal comes at once."""
    from tagsvm.data.pictures.backbone import Backbone
    from tagsvm.data.pictures.descriptors import Descriptor

    if name.startswith(BACKBONE_PREFIX):
        return Backbone(name, 1).kind
    return Descriptor(name).kind if name in DEFAULT_FEATURES else "unknown"
