"""Which files are pictures, and naming them in messages. Standard library only."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tagsvm.data.files import LATEST_RUN

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp"),
    *(".tif", ".tiff", ".webp", ".heic", ".heif", ".hif", ".avif"),
)
SIDECAR_SUFFIX = ".xmp"
# Beside dot files: what macOS adds to a zip, and the previews and bins of network drives and Windows.
SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "#recycle", "$RECYCLE.BIN"}


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_SUFFIXES)


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(SIDECAR_SUFFIX)


def is_hidden(name: str) -> bool:
    """Whether a file or folder of this name is none of the user's photos."""
    return name.startswith(".") or name in SYSTEM_FOLDERS


def _holds_results(folder: Path) -> bool:
    """A study's figures are none of the photos, even where its results lie among them."""
    return os.path.lexists(folder / "work" / LATEST_RUN)  # unlike Path.exists, it never raises


def walk_files(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[str]:
    """The relative paths of the visible files below a folder. A linked folder is entered once."""
    entered = set()
    for parent, subfolders, names in os.walk(folder, onerror=on_error, followlinks=True):
        if (real := os.path.realpath(parent)) in entered:
            subfolders.clear()
            continue
        entered.add(real)
        subfolders[:] = sorted(
            name for name in subfolders if not (is_hidden(name) or _holds_results(Path(parent, name)))
        )
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        yield from (prefix + name for name in sorted(names) if not is_hidden(name))


def holds_pictures(folder: Path) -> bool:
    return any(map(is_picture, walk_files(folder)))


def name_some(names: Sequence[str], shown: int = 3) -> str:
    """The first few names in quotes, and how many more there are."""
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(f"'{name}'" for name in names[:shown]) + rest
