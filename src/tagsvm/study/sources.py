"""The files that jobs read from outside the workflow, and their fingerprints."""

from collections.abc import Sequence
from pathlib import Path

from tagsvm.data.collection import layout
from tagsvm.data.official import inputs
from tagsvm.data.pictures.catalogue import model_files
from tagsvm.errors import InputError
from tagsvm.study.digests import SOURCE_ROOT, FileDigests, code_digest, digest


def source_files(kind: str, place: Path, names: Sequence[str]) -> list[Path]:
    """The files of any source but an `official` one, whose names are a data set and a part."""
    if kind == "tags":
        return layout.tag_files(place)
    if kind == "features":
        return layout.feature_files(place, names)
    if kind == "pictures":
        return layout.picture_files(place)
    if kind == "models":
        return [file for name in names for file in model_files(name)]
    if kind == "package":  # the place is the workflow's folder
        package = [*SOURCE_ROOT.glob("tagsvm/*"), *SOURCE_ROOT.glob("tagsvm/[!_]*/**/*")]
        files = [*package, place / "Snakefile", *place.glob("rules/*")]
        return [path for path in files if path.is_file() and "__pycache__" not in path.parts]
    if not place.is_file():  # a "file" or a "plugin"
        raise InputError(f"{place}: no such file. Check its path in the settings.")
    return [place]


def fingerprint(kind: str, place: Path, names: Sequence[str], content: FileDigests, download_id: str) -> str:
    """Changes with the content of a source, and not with its dates or its place."""
    if kind == "official":
        return inputs.fingerprint(place, names[0], names[1], content, download_id)
    files = source_files(kind, place, names)
    if kind == "plugin":
        return code_digest(place.absolute(), content)
    if kind in ("models", "package"):
        return digest(sorted((path.name, content(path)) for path in files))
    return digest(sorted((str(path.relative_to(place)), content(path)) for path in files))
