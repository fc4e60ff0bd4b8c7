"""Which files a collection has. Standard library only, as this runs at every start of the workflow."""

import logging
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from tagsvm.data.collection.table import find_row, read_rows
from tagsvm.data.files import GENERATED_MARK
from tagsvm.data.pictures.catalogue import BUILT_IN, model_files
from tagsvm.data.pictures.listing import (
    holds_pictures,
    is_hidden,
    is_picture,
    is_sidecar,
    walk_files,
)
from tagsvm.errors import InputError

Kernel = Literal["chi2", "rbf"]

DEFAULT_FEATURES: dict[str, Kernel] = {name: feature.kernel for name, feature in BUILT_IN.items()}
FEATURE_SUFFIXES = (".npz", ".npy", ".csv")

logger = logging.getLogger(__name__)


def images_table(folder: Path) -> Path | None:
    """The collection's images.csv; none for a plain folder of photos."""
    if not folder.exists():
        raise InputError(f"{folder}: no such folder. Check the path of the collection.")
    if not (folder.is_dir() or _is_zip(folder)):
        raise InputError(f"{folder} is a file. Give a folder, such as {folder.absolute().parent}.")
    return min(folder.glob("[iI]mages.[cC][sS][vV]"), default=None)


def picture_root(folder: Path) -> Path | None:
    """The folder or zip file that holds the pictures, if there are any."""
    table = images_table(folder)
    for place in (folder / "images" if table else folder, folder / "images.zip"):
        if _is_zip(place) or holds_pictures(place):
            return place
    return folder if table and _lists_pictures_beside(table) else None


def _lists_pictures_beside(table: Path) -> bool:
    """Whether an id names a picture in the table's own folder. A stray cover.png does not count."""
    names = set(filter(is_picture, walk_files(table.parent)))
    names |= {name.rpartition(".")[0] for name in names}
    if not names or not (found := find_row(table, lambda cells: "id" in cells)):
        return False
    line, separator, header = found
    column = header.index("id")
    ids = (cells[column] for _, cells in read_rows(table, separator, line) if len(cells) > column)
    return any(image_id.strip().replace("\\", "/").removeprefix("./") in names for image_id in ids)


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def has_pictures(folder: Path) -> bool:
    return picture_root(folder) is not None


def stored_features(folder: Path) -> dict[str, Path]:
    """The files in features/, by the feature's name."""
    stored: dict[str, Path] = {}
    for path in sorted(folder.glob("features/*")):
        # A library may have a folder of photos by this name.
        if is_hidden(path.name) or is_picture(path.name) or is_sidecar(path.name):
            continue
        if path.suffix.lower() not in FEATURE_SUFFIXES:
            _warn_once(f"{path} is not used. Features are read from .npz, .npy and .csv files.")
        elif (rival := stored.setdefault(path.stem, path)) != path:
            raise InputError(f"{rival} and {path} are both '{path.stem}'. Keep one.")
        elif path.suffix.lower() == ".npy":
            _warn_once(f"{path} holds no ids, so its rows are taken to follow those of images.csv.")
    return stored


@cache
def _warn_once(message: str) -> None:
    logger.warning("%s", message)


def default_features(folder: Path) -> dict[str, Kernel]:
    """Each feature's non-linear kernel: the stored features, else those computed from pictures, else none."""
    if stored := stored_features(folder):
        return {name: DEFAULT_FEATURES.get(name, "rbf") for name in stored}
    return dict(DEFAULT_FEATURES) if has_pictures(folder) else {}


def tag_files(folder: Path) -> list[Path]:
    """The files that decide what `read_images` returns."""
    table = images_table(folder)
    files = [table] if table else picture_files(folder, with_sidecars=True)
    return [*files, *folder.glob(GENERATED_MARK)]


def feature_files(folder: Path, names: Iterable[str]) -> list[Path]:
    """The files that decide what `load_features` returns."""
    stored = stored_features(folder)
    names = list(names)
    files = [stored[name] for name in names if name in stored]
    if any(file.suffix.lower() == ".npy" for file in files) and (table := images_table(folder)):
        files.append(table)
    if computed := [name for name in names if name not in stored]:
        files += picture_files(folder)
    return files + [file for name in computed for file in model_files(name)]


def picture_files(folder: Path, with_sidecars: bool = False) -> list[Path]:
    """A collection's pictures, or the zip file that holds them."""
    root = picture_root(folder)
    if root is None or root.is_file():
        return [root] if root else []
    names = (name for name in walk_files(root) if is_picture(name) or (with_sidecars and is_sidecar(name)))
    return [root / name for name in names]
