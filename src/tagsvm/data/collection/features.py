"""A collection's features: from its files, or computed from its pictures."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from tagsvm.data.collection.layout import BACKBONE_PREFIX, DEFAULT_FEATURES, stored_features
from tagsvm.data.collection.stored import read_stored_feature
from tagsvm.data.pictures.feature import Feature
from tagsvm.errors import InputError, suggest


def load_features(
    folder: Path, names: Iterable[str], ids: Sequence[str], threads: int | None = None
) -> dict[str, Feature]:
    """The features of these ids. A file in features/ wins over an extractor of the same name."""
    stored, names = stored_features(folder), list(names)
    _check_names(folder, names, list(stored))
    features = {name: _load_stored(name, stored[name], ids) for name in names if name in stored}
    features |= extract_features(folder, [name for name in names if name not in stored], ids, threads)
    return {name: features[name] for name in names}


def extract_features(
    folder: Path, names: Iterable[str], ids: Sequence[str], threads: int | None = None
) -> dict[str, Feature]:
    """Features computed from the pictures, each decoded once, on `threads` threads (default: all cores)."""
    if not (names := list(names)):
        return {}
    _check_names(folder, names, [])
    from tagsvm.data.pictures.extract import extract
    from tagsvm.data.pictures.source import open_pictures

    with open_pictures(folder) as pictures:
        return extract(pictures, names, ids, threads)


def _load_stored(name: str, path: Path, ids: Sequence[str]) -> Feature:
    values = read_stored_feature(path, ids)
    return Feature(values, np.ones(len(ids), bool), f"file:{name}:{values.shape[1]}")


def _check_names(folder: Path, names: list[str], stored: list[str]) -> None:
    known = list(dict.fromkeys([*stored, *DEFAULT_FEATURES]))
    for name in names:
        if name not in known and not name.startswith(BACKBONE_PREFIX):
            raise InputError(
                f"{folder} has no feature '{name}'. {suggest(name, known)} The choices are "
                f"{', '.join(known)}, and a backbone such as {BACKBONE_PREFIX}facebook/dinov2-small."
            )
