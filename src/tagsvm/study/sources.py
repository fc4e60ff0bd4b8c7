"""What a job reads from outside the workflow, named by a list: its kind, its place, and details."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from tagsvm.data.collection import layout
from tagsvm.data.official import inputs
from tagsvm.errors import InputError


def source_files(source: list[str]) -> list[Path]:
    """The files of a source that is not an official download."""
    kind, place, *names = source
    if kind == "tags":
        return layout.tag_files(Path(place))
    if kind == "features":
        return layout.feature_files(Path(place), names)
    if kind == "pictures":  # as for features that are never stored
        backbones = [file for name in names for file in layout.backbone_files(name)]
        return [*layout.feature_files(Path(place), [""]), *backbones]
    if not Path(place).is_file():
        raise InputError(f"{place}: no such file. Check its path in the settings.")
    return [Path(place)]


def fingerprint(source: list[str], file_digest: Callable[[Path], str]) -> str:
    """Changes with the content of a source, and with nothing else."""
    kind, place, *details = source
    if kind == "official":
        return inputs.fingerprint(Path(place), details[0], details[1], file_digest)
    files = {
        path.relative_to(place) if path.is_relative_to(place) else path: path for path in source_files(source)
    }
    listing = sorted((str(name), file_digest(path)) for name, path in files.items())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
