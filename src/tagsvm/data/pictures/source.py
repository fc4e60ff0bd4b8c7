"""The pictures of a folder or a zip file, found by id."""

import io
import logging
import unicodedata
import zipfile
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Self

from PIL import Image, ImageFile

from tagsvm.data.collection.layout import images_table, picture_root
from tagsvm.data.pictures.decode import UnreadablePicture, open_picture, to_jpeg, to_upright_rgb
from tagsvm.data.pictures.listing import is_hidden, is_picture, name_some, walk_files
from tagsvm.errors import InputError

MAX_MEMBER_BYTES = 512 * 2**20
UTF8_NAME_FLAG = 0x800
CHECK_PATH = "Check the path. Camera RAW files are not read: export them as JPEG."

logger = logging.getLogger(__name__)


def open_pictures(folder: Path) -> "Pictures":
    """The pictures of a collection, of a plain folder, or of a zip file."""
    root, is_collection = picture_root(folder), images_table(folder) is not None
    if root is None:
        fix = "Put them in images/ or images.zip." if is_collection else CHECK_PATH
        raise InputError(f"{folder} holds no pictures. {fix}")
    return (ZipPictures if root.is_file() else FolderPictures)(root, is_collection)


class Pictures(ABC):
    """Files under `root`, named by relative path. An id is such a name, with or without its suffix."""

    def __init__(self, root: Path, names: Iterable[str], is_collection: bool) -> None:
        self.root = root
        self.names = sorted(names)
        self.picture_names = list(filter(is_picture, self.names))
        if not self.picture_names:
            raise InputError(f"{root} holds no pictures. {CHECK_PATH}")
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        for name in self.picture_names:
            self._by_stem[_stem(name)].append(name)
        self.ids = [
            _stem(name) if is_collection and len(self._by_stem[_stem(name)]) == 1 else name
            for name in self.picture_names
        ]

    @abstractmethod
    def open_file(self, name: str) -> IO[bytes]:
        """The file of this name, for reading."""

    @abstractmethod
    def stamp(self, name: str) -> str:
        """A text that changes whenever the file does."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:  # noqa: B027
        """Release the source; a folder holds nothing open."""

    def locate(self, ids: Sequence[str]) -> list[str]:
        """The file name of each id."""
        found = [self._candidates(image_id) for image_id in ids]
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

    def _candidates(self, image_id: str) -> list[str]:
        name = image_id.replace("\\", "/")
        for spelling in dict.fromkeys([image_id, name, name.removeprefix("./").removeprefix("images/")]):
            if spelling in self._by_stem.get(_stem(spelling), ()):
                return [spelling]
            if spelling in self._by_stem:
                return self._by_stem[spelling]
        return []

    @contextmanager
    def opened(self, name: str) -> Iterator[ImageFile.ImageFile]:
        """A picture whose pixels are not yet decoded. Any fault within raises `UnreadablePicture`."""
        try:
            with self.open_file(name) as file, open_picture(file) as picture:
                yield picture
        except MemoryError:
            raise
        # Decoders and archives report damage with errors of nearly every type.
        except Exception as error:
            raise UnreadablePicture(self.root / name, error) from error

    def decode(self, name: str, side: int) -> Image.Image:
        """The upright sRGB picture, reduced while its shorter side stays at least `side`."""
        with self.opened(name) as picture:
            return to_upright_rgb(picture, side)

    def thumbnail(self, image_id: str, size: int) -> bytes:
        """A JPEG, without metadata, that fits a square of `size` pixels. Raises `UnreadablePicture`."""
        return to_jpeg(self.decode(self.locate([image_id])[0], size), size)


class FolderPictures(Pictures):
    def __init__(self, root: Path, is_collection: bool) -> None:
        self._paths = {_as_name(path): path for path in walk_files(root, _report_unlisted)}
        super().__init__(root, self._paths, is_collection)

    def open_file(self, name: str) -> IO[bytes]:
        return (self.root / self._paths[name]).open("rb")

    def stamp(self, name: str) -> str:
        try:
            status = (self.root / self._paths[name]).stat()
        except OSError:
            return ""  # such as a broken link, which is reported when it is opened
        # Editors can preserve the modification time, but not the change time.
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class ZipPictures(Pictures):
    def __init__(self, root: Path, is_collection: bool) -> None:
        try:
            self._archive = zipfile.ZipFile(root)
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(f"{root} cannot be read: {error}. Copy or pack it again.") from error
        members = {_member_name(member): member for member in self._archive.infolist() if not member.is_dir()}
        visible = [name for name in members if not any(map(is_hidden, name.split("/")))]
        # Zipping the folder images/, rather than its files, puts its name before each of them.
        packed_whole = all(name.startswith("images/") for name in filter(is_picture, visible))
        self._members = {
            name.removeprefix("images/" if packed_whole else ""): members[name] for name in visible
        }
        super().__init__(root, self._members, is_collection)

    def __exit__(self, *_: object) -> None:
        self._archive.close()

    def open_file(self, name: str) -> IO[bytes]:
        member = self._members[name]
        if member.file_size > MAX_MEMBER_BYTES:
            raise ValueError(f"it expands to more than {MAX_MEMBER_BYTES >> 20} MB; unpack the zip file")
        with self._archive.open(member) as file:
            return io.BytesIO(file.read(member.file_size))

    def stamp(self, name: str) -> str:
        return f"{self._members[name].file_size} {self._members[name].CRC}"


def _report_unlisted(error: OSError) -> None:
    logger.warning("%s cannot be read: %s. Its pictures are skipped.", error.filename, error.strerror)


def _stem(name: str) -> str:
    return name.rpartition(".")[0]


def _as_name(path: str) -> str:
    """Composed accents, as in images.csv. Bytes that are not UTF-8 are spelt out, to be storable."""
    text = path.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return unicodedata.normalize("NFC", text)


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/").removeprefix("./")
    # macOS writes UTF-8 names without saying so.
    if not member.flag_bits & UTF8_NAME_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return _as_name(name)
