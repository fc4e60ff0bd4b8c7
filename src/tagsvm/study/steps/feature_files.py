"""A data set's prepared features, and what is known of them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tagsvm.data.imageset import has_features, map_feature
from tagsvm.data.storage import open_stored


def annotate(path: Path, about: Mapping[str, Mapping[str, Any]], wild: np.ndarray) -> None:
    """Add each feature's `kind` and `columns` to a new file of `write_features`, and its wild rows."""
    with h5py.File(path, "r+", locking=False) as file:
        file["about"] = np.bytes_(json.dumps(about))
        file["wild"] = wild


class PreparedFeatures:
    """`usable` masks the images that are `readable` and have no wild value."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with open_stored(path, "features") as file:
            self.about: dict[str, dict[str, Any]] = json.loads(file["about"][()])
            self.wild: np.ndarray = file["wild"][()]
        self.readable = has_features(path)
        self.usable = self.readable.copy()
        self.usable[self.wild] = False

    def __getitem__(self, name: str) -> np.ndarray:
        return map_feature(self._path, name)
