"""A picture file's XMP, IPTC and EXIF keywords. Each block is read on its own, as one may be damaged."""

import io
import mmap
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from PIL import ExifTags, ImageFile, IptcImagePlugin

from tagsvm.data.pictures.decode import open_picture
from tagsvm.data.pictures.listing import is_raw

IPTC_KEYWORDS = (2, 25)
JPEG_XMP = b"http://ns.adobe.com/xap/1.0/\0"
JPEG_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
EXTENDED_XMP_START = len(JPEG_EXTENDED_XMP) + 40  # after a checksum, a length and an offset


@dataclass
class Blocks:
    xmp: list[bytes] = field(default_factory=list)  # packets
    iptc: list[bytes] = field(default_factory=list)  # keywords
    windows: bytes = b""  # EXIF's XPKeywords


def read_blocks(file: IO[bytes], name: str) -> Blocks:
    """Pillow is the quicker, so Exiv2 reads only what Pillow cannot. Raises if neither knows the file."""
    blocks = Blocks()
    if is_raw(name):
        with suppress(Exception):  # LibRaw may still find its preview
            _read_with_exiv2(file, blocks)
        return blocks
    try:
        picture = open_picture(file)
    except Exception:
        if _read_with_exiv2(file, blocks):
            return blocks
        raise
    try:
        blocks.xmp = _xmp_packets(picture, file)
        # Pillow would decode a PNG's pixels to reach the text that follows them.
        if picture.format != "PNG":
            blocks.iptc = _iptc_keywords(picture)
            blocks.windows = bytes(picture.getexif().get(ExifTags.Base.XPKeywords, b""))
            return blocks
    except Exception:  # parsers report damage with errors of nearly every type
        pass
    _read_with_exiv2(file, blocks)
    return blocks


def _xmp_packets(picture: ImageFile.ImageFile, file: IO[bytes]) -> list[bytes]:
    if picture.format == "GIF":
        return re.findall(rb"XMP DataXMP(.*?)\x01\xff\xfe", _content(file), re.DOTALL)
    if not hasattr(picture, "applist"):
        packet = picture.info.get("xmp") or b""
        return [packet.encode("latin-1", "replace") if isinstance(packet, str) else packet] if packet else []
    segments = [content for marker, content in picture.applist if marker == "APP1"]
    packets = [segment.removeprefix(JPEG_XMP) for segment in segments if segment.startswith(JPEG_XMP)]
    # What exceeds a JPEG segment is in parts. It is mostly a depth map, so it is parsed only if need be.
    parts = sorted(segment for segment in segments if segment.startswith(JPEG_EXTENDED_XMP))
    extension = b"".join(part[EXTENDED_XMP_START:] for part in parts)
    return [*packets, extension] if b"rdf:li" in extension else packets


def _iptc_keywords(picture: ImageFile.ImageFile) -> list[bytes]:
    entries = (IptcImagePlugin.getiptcinfo(picture) or {}).get(IPTC_KEYWORDS) or []
    return [entries] if isinstance(entries, bytes) else list(filter(None, entries))


def _read_with_exiv2(file: IO[bytes], blocks: Blocks) -> bool:
    """Fill in the blocks that are still empty. False if the file is no picture that Exiv2 can read."""
    import exiv2

    exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)
    try:
        image = exiv2.ImageFactory.open(_content(file))
    except (exiv2.Exiv2Error, ValueError):  # the second for an empty file
        return False
    is_whole = False
    with suppress(exiv2.Exiv2Error):  # what came before the damage is kept
        image.readMetadata()
        is_whole = True
    if not blocks.xmp and not image.xmpData().empty():
        blocks.xmp = [_as_bytes(image.xmpPacket())]
    blocks.iptc = blocks.iptc or [
        _as_bytes(entry.toString())
        for entry in image.iptcData()
        if entry.key() == "Iptc.Application2.Keywords"
    ]
    exif = image.exifData()
    if "Exif.Image.XPKeywords" in exif:
        with suppress(ValueError):  # if they are not stored as bytes
            blocks.windows = bytes(map(int, exif["Exif.Image.XPKeywords"].toString().split()))
    return is_whole


def _content(file: IO[bytes]) -> mmap.mmap | bytes:
    """Mapped where possible, so that a large file's pixels are never read."""
    if isinstance(file, io.BufferedReader):
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    file.seek(0)
    return file.read()


def _as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
