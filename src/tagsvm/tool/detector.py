"""A trained detector, and its file. docs/own-photos.md describes the format."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from tagsvm.data.storage import create_stored, open_stored
from tagsvm.errors import InputError
from tagsvm.method.fusion import Part, fuse
from tagsvm.method.svm.kernels import Kernel
from tagsvm.method.svm.training import Model
from tagsvm.tool.arguments import PathLike, as_path, check_output, thread_count

KIND = "detector"
_ARRAYS = ("vectors", "coef", "shift", "weights")


@dataclass(frozen=True, eq=False)
class Detector:
    """All that is needed to score photos for one concept."""

    terms: list[str]
    features: dict[str, str]
    """Each feature's name and kind, in the order of the parts."""
    training: dict[str, Any]
    """The recipe, its options, the numbers of photos and matches, and the flags."""
    parts: list[Part] = field(repr=False)
    threshold: float | None = None
    """The score at which likely hits end, if the recipe can tell."""
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict, repr=False)
    """The column names of the stored features that have any."""

    def scores(self, features: Mapping[str, np.ndarray], threads: int | None = None) -> np.ndarray:
        """The scores (photos,) of features that you have computed, each (photos, dimensions)."""
        if lacking := [name for name in self.features if name not in features]:
            raise InputError(
                f"The detector needs {', '.join(lacking)} too. Give each of its features by name."
            )
        arrays = [np.asarray(features[name]) for name in self.features]
        if any(values.ndim != 2 or len(values) != len(arrays[0]) for values in arrays):
            shapes = ", ".join(str(values.shape) for values in arrays)
            raise InputError(f"The features have the shapes {shapes}. Give each one row a photo.")
        return fuse(self.parts, arrays, thread_count(threads))[0]

    def save(self, path: PathLike) -> None:
        """Write the file. Only an earlier detector is replaced."""
        check_detector_path(path := as_path(path))
        features = []
        arrays: dict[str, np.ndarray] = {}
        for number, ((name, kind), part) in enumerate(zip(self.features.items(), self.parts, strict=True)):
            kernel = part.kernel
            (model,) = part.models
            features.append(
                {
                    "name": name,
                    "kind": kind,
                    "columns": list(self.columns.get(name, ())),
                    "kernel": kernel.kind,
                    "gamma": kernel.gamma,
                    "neighbours": int(part.neighbours),
                    "bias": float(model.bias),
                    "constant": bool(model.constant),
                    "converged": bool(model.converged),
                }
            )
            own = zip(
                _ARRAYS, (part.vectors[model.support], model.coef, kernel.shift, model.weights), strict=True
            )
            arrays |= {f"{number}/{key}": values for key, values in own if values is not None}
        description = json.dumps(
            {
                "terms": self.terms,
                "training": self.training,
                "threshold": self.threshold,
                "features": features,
            }
        ).encode()
        with create_stored(path, KIND) as file:
            file.update(
                arrays, description=np.bytes_(description), sha256=np.bytes_(_digest(description, arrays))
            )

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read a file of `save`. One of format 1 has no threshold, columns or neighbours."""
        description, arrays = _read(as_path(path))
        features = description["features"]
        parts = []
        for number, feature in enumerate(features):
            coef = arrays[f"{number}/coef"]
            weights = arrays.get(f"{number}/weights")
            model = Model(
                np.arange(len(coef)),
                coef,
                feature["bias"],
                weights,
                feature["constant"],
                feature["converged"],
            )
            kernel = Kernel(feature["kernel"], feature["gamma"], arrays.get(f"{number}/shift"))
            parts.append(Part(kernel, [model], arrays[f"{number}/vectors"], feature.get("neighbours", 0)))
        return cls(
            description["terms"],
            {feature["name"]: feature["kind"] for feature in features},
            description["training"],
            parts,
            description.get("threshold"),
            {feature["name"]: feature["columns"] for feature in features if feature.get("columns")},
        )


def check_detector_path(path: Path) -> None:
    """Refuse a path where `save` would fail, or destroy something else."""
    check_output(path, KIND, _is_detector)


def _is_detector(path: Path) -> bool:
    try:
        open_stored(path, KIND).close()
    except (InputError, OSError, KeyError):
        return False
    return True


def _digest(description: bytes, arrays: Mapping[str, np.ndarray]) -> bytes:
    """HDF5 itself would not notice a changed number."""
    digest = hashlib.sha256(description)
    for key, values in sorted(arrays.items()):
        digest.update(f"{key} {values.dtype.str} {values.shape}".encode() + values.tobytes())
    return digest.hexdigest().encode()


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    try:
        with open_stored(path, KIND) as file:
            text = bytes(file["description"][()])
            description = json.loads(text)
            keys = (f"{number}/{key}" for number in range(len(description["features"])) for key in _ARRAYS)
            arrays = {key: file[key][()] for key in keys if key in file}
            if file["sha256"][()] != _digest(text, arrays):
                raise ValueError("its checksum differs")
    except InputError:
        raise
    # HDF5 reports damage with errors of nearly every type.
    except Exception as error:
        raise InputError(f"{path} is damaged. Copy it again, or train the detector again.") from error
    return description, arrays
