"""Which picture a file holds, whatever its name, permissions and keywords.

A picture's key is a digest of its decoded pixels. As decoding is slow, the key is remembered under two
cheaper ones: that of the file's inode, size and dates, and that of its bytes.
"""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import numpy as np
import xxhash
from PIL import ExifTags, Image

from tagsvm.data.fingerprints import file_digest
from tagsvm.data.pictures import decode, samples
from tagsvm.data.pictures.cache import RowCache, cache_key, library_versions
from tagsvm.data.pictures.catalogue import DECODERS
from tagsvm.data.pictures.photos import Pictures

JPEG_START = b"\xff\xd8"
# JPEG segments that hold no pixels: APP1 to APP13 (EXIF, XMP, IPTC and others), APP15 and comments.
JPEG_METADATA = {*range(0xFFE1, 0xFFEE), 0xFFEF, 0xFFFE}
JPEG_SCAN = 0xFFDA


class KnownPictures(RowCache):
    """Picture keys, each under a `stamp_key` or `content_key`."""

    def __init__(self) -> None:
        code = [file_digest(Path(inspect.getfile(module))) for module in (decode, samples)]
        super().__init__("picture keys", *code, *library_versions(DECODERS))

    def look_up(self, keys: Sequence[bytes]) -> list[bytes]:
        """Empty where the picture is not known."""
        found = [b""] * len(keys)
        for position, row in self.read(keys):
            found[position] = row.tobytes()
        return found

    def remember(self, key: bytes, picture_key: bytes) -> None:
        self.add(key, np.frombuffer(picture_key, np.uint8))


def picture_key(picture: Image.Image) -> bytes:
    return xxhash.xxh3_128_digest(f"{picture.size}".encode() + picture.tobytes())


def stamp_key(pictures: Pictures, name: str) -> bytes:
    """Without the folder, which may be renamed."""
    return cache_key(name.rpartition("/")[2], pictures.stamp(name))


def content_key(pictures: Pictures, name: str) -> bytes:
    """A digest of the file, without a JPEG's metadata. Empty if that fails; decoding will tell why."""
    # Decoders and archives report damage with errors of nearly every type.
    with suppress(Exception), pictures.open_file(name) as file:
        digest = xxhash.xxh3_128()
        is_jpeg = file.read(2) == JPEG_START
        file.seek(0)
        if is_jpeg:
            digest.update(_read_jpeg_header(file))
        while block := file.read(2**20):
            digest.update(block)
        return digest.digest()
    return b""


def _read_jpeg_header(file: IO[bytes]) -> bytes:
    """What decides the pixels in the part before the compressed data."""
    picture = Image.open(file, formats=["JPEG"])
    kept = [
        repr((picture.getexif().get(ExifTags.Base.Orientation, 1), picture.info.get("icc_profile"))).encode()
    ]
    file.seek(len(JPEG_START))
    while True:
        start = file.read(4)
        marker = int.from_bytes(start[:2])
        # Stray bytes between segments end the walk too, and then all the rest counts.
        if marker == JPEG_SCAN or not 0xFFC0 <= marker < 0xFFFF:
            return b"".join([*kept, start])
        segment = file.read(int.from_bytes(start[2:]) - 2)
        if marker not in JPEG_METADATA:
            kept += [start, segment]
