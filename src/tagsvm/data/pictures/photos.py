"""A set of picture files: which of them are one photo, their sidecars, and their ids."""

import logging
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, Self

from PIL import Image

from tagsvm.data.pictures.decode import UnreadablePicture, decode, to_jpeg
from tagsvm.data.pictures.listing import (
    SIDECAR_SUFFIX,
    Exclusion,
    Skipped,
    is_picture,
    is_raw,
    is_sidecar,
    is_source,
    name_some,
)
from tagsvm.errors import InputError

# Files that nobody would take for a photo, and that are left out without a word.
NOTE_SUFFIXES = (
    ".csv",
    ".yaml",
    ".json",
    ".txt",
    ".md",
    ".ini",
    ".db",
    ".aae",
    ".pp3",
    ".dop",
    SIDECAR_SUFFIX,
)

logger = logging.getLogger(__name__)


class Pictures(ABC):
    """Files under `root`, named by relative path. An id is such a name, with or without its suffix.

    `picture_names` has one name for each photo: that of its JPEG, where it has a RAW file too.
    """

    def __init__(self, root: Path, is_collection: bool, exclude: Sequence[str] = ()) -> None:
        self.root = root
        self.skipped: list[Skipped] = []
        self._is_collection = is_collection
        exclusion = Exclusion(root, exclude)
        self.names = sorted(self._list(exclusion))
        exclusion.report_unused()
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)  # photos
        self._sources: defaultdict[str, list[str]] = defaultdict(list)  # of a photo: its RAW files
        self._sidecars: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted(self.names, key=is_source):
            if is_source(name) and _stem(name) in self._by_stem:
                self._sources[min(self._by_stem[_stem(name)], key=_is_export)].append(name)
            elif is_picture(name):
                self._by_stem[_stem(name)].append(name)
            elif is_sidecar(name):
                self._sidecars[_lower_suffix(_stem(name))].append(name)
            elif not name.lower().endswith(NOTE_SUFFIXES):
                self.skipped.append(Skipped(name, "it is not in a picture format that tagsvm reads"))
        self.picture_names = sorted(name for names in self._by_stem.values() for name in names)
        if not self.picture_names:
            raise InputError(
                f"{root} holds no pictures. Check the path{', and what is excluded' * bool(exclude)}."
            )

    @cached_property
    def ids(self) -> list[str]:
        return [self.short_id(name) if self._is_collection else name for name in self.picture_names]

    def short_id(self, name: str) -> str:
        """The name without its suffix, unless that could mean another picture."""
        return _stem(name) if self.candidates(_stem(name)) == [name] else name

    @abstractmethod
    def _list(self, exclusion: Exclusion) -> Iterable[str]:
        """The names of the files."""

    @abstractmethod
    def open_file(self, name: str) -> IO[bytes]:
        """The file of this name, for reading."""

    @abstractmethod
    def stamp(self, name: str) -> str:
        """A text that changes whenever the file does."""

    @abstractmethod
    def path(self, name: str) -> Path | None:
        """The absolute path of a file; none within a zip file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:  # noqa: B027
        """Release the source; a folder holds nothing open."""

    def locate(self, ids: Sequence[str]) -> list[str]:
        """The file name of each id."""
        found = [self.candidates(image_id) for image_id in ids]
        if missing := [image_id for image_id, names in zip(ids, found, strict=True) if not names]:
            raise InputError(
                f"{self.root}: no picture for {name_some(missing)} (its pictures are named like "
                f"'{self.picture_names[0]}'). Add the pictures, or remove their rows from images.csv."
            )
        if rivals := next((names for names in found if len(names) > 1), None):
            raise InputError(
                f"{self.root}: {name_some(rivals)} share an id. In images.csv, write it with its suffix."
            )
        return [names[0] for names in found]

    def candidates(self, image_id: str) -> list[str]:
        """The photos that an id can mean."""
        name = image_id.replace("\\", "/")
        for spelling in dict.fromkeys([image_id, name, name.removeprefix("./").removeprefix("images/")]):
            for photo in self._by_stem.get(_stem(spelling), ()):
                if spelling in self.files_of(photo):
                    return [photo]
            if spelling in self._by_stem:
                return self._by_stem[spelling]
        return []

    def files_of(self, name: str) -> list[str]:
        """The picture files of one photo."""
        return [name, *self._sources.get(name, ())]

    def sidecars_of(self, file: str) -> list[str]:
        """First photo.jpg.xmp, as Immich, darktable and digiKam name it; then Lightroom's photo.xmp."""
        return self._sidecars.get(_lower_suffix(file), []) + self._sidecars.get(
            _lower_suffix(_stem(file)), []
        )

    def is_shared(self, sidecar: str) -> bool:
        """Whether a sidecar speaks for several photos, as photo.xmp does for photo.jpg and photo.png."""
        return len(self._by_stem.get(_stem(sidecar), ())) > 1

    def report_unreadable(self, name: str, error: Exception) -> None:
        """Name a file whose keywords, or some of them, cannot be read."""
        fault = UnreadablePicture(self.root / name, error)
        if (skipped := Skipped(name, fault.reason)) not in self.skipped[-2:]:
            self.skipped.append(skipped)
            logger.warning("%s Those keywords are left out.", fault)

    def decode(self, name: str, side: int) -> Image.Image:
        """The upright sRGB picture, reduced while its shorter side stays at least `side`."""
        try:
            with self.open_file(name) as file:
                return decode(file, side, is_raw(name))
        except MemoryError:
            raise
        # Decoders and archives report damage with errors of nearly every type.
        except Exception as error:
            raise UnreadablePicture(self.root / name, error) from error

    def thumbnail(self, image_id: str, size: int) -> bytes:
        """A JPEG, without metadata, that fits a square of `size` pixels. Raises `UnreadablePicture`."""
        return to_jpeg(self.decode(self.locate([image_id])[0], size), size)


def _is_export(name: str) -> bool:
    """Unlike a JPEG or HEIF, this is not what the camera saved beside its RAW file."""
    return not name.lower().endswith((".jpg", ".jpeg", ".heic", ".hif"))


def _lower_suffix(name: str) -> str:
    stem, dot, suffix = name.rpartition(".")
    return stem + dot + suffix.lower() if is_picture(name) else name


def _stem(name: str) -> str:
    return name.rpartition(".")[0]
