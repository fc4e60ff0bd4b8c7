"""A collection's features: from its files, or computed from its pictures."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from tagsvm.data.collection.layout import stored_features
from tagsvm.data.collection.stored import feature_columns, read_stored_feature
from tagsvm.data.pictures.catalogue import BACKBONE_PREFIX, NAMED, computed_feature
from tagsvm.data.pictures.feature import Feature
from tagsvm.errors import InputError, suggest

STORED_PREFIX = "file:"  # of a feature's kind


def load_features(
    folder: Path,
    names: Iterable[str],
    ids: Sequence[str],
    threads: int | None = None,
    columns: Mapping[str, Sequence[str]] | None = None,
) -> dict[str, Feature]:
    """The features of these ids. A file in features/ wins over an extractor of the same name.

    `columns` gives the columns to take from a file, in their order, where the file names them.
    """
    stored = stored_features(folder)
    names = list(names)
    _check_names(folder, names, list(stored))
    features = {
        name: _load_stored(name, stored[name], ids, (columns or {}).get(name, ()))
        for name in names
        if name in stored
    }
    features |= extract_features(folder, [name for name in names if name not in stored], ids, threads)
    return {name: features[name] for name in names}


def extract_features(
    photos: Path | Sequence[Path],
    names: Iterable[str],
    ids: Sequence[str],
    threads: int | None = None,
    kinds: Mapping[str, str] | None = None,
) -> dict[str, Feature]:
    """Features computed from the pictures, on `threads` threads (default: all cores).

    `kinds` asks for earlier kinds, as a stored detector may need them.
    """
    if not (wanted := {name: (kinds or {}).get(name, "") for name in names}):
        return {}
    _check_names(photos, list(wanted), [])
    from tagsvm.data.pictures.extract import extract
    from tagsvm.data.pictures.source import open_pictures

    with open_pictures(photos) as pictures:
        return extract(pictures, wanted, ids, threads)


def _load_stored(name: str, path: Path, ids: Sequence[str], columns: Sequence[str]) -> Feature:
    values = read_stored_feature(path, ids, columns)
    kind = f"{STORED_PREFIX}{name}:{values.shape[1]}"
    return Feature(values, np.ones(len(ids), bool), kind, tuple(columns) or feature_columns(path))


def _check_names(photos: Path | Sequence[Path], names: list[str], stored: list[str]) -> None:
    known = list(dict.fromkeys([*stored, *NAMED]))
    for name in names:
        if name not in stored and not computed_feature(name):
            raise InputError(
                f"{photos} has no feature '{name}'. {suggest(name, known)} The choices are "
                f"{', '.join(known)}, and a backbone such as {BACKBONE_PREFIX}facebook/dinov2-small."
            )
