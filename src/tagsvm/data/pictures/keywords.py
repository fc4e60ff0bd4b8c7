"""The keywords that photo managers write: XMP, embedded or in a sidecar, and IPTC."""

import logging
import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from PIL import ImageFile, IptcImagePlugin

from tagsvm.data.pictures.decode import UnreadablePicture
from tagsvm.data.pictures.listing import SIDECAR_SUFFIX, is_sidecar
from tagsvm.data.pictures.source import Pictures

SUBJECT = "{http://purl.org/dc/elements/1.1/}subject"
IPTC_KEYWORDS = (2, 25)

logger = logging.getLogger(__name__)


def read_keywords(pictures: Pictures) -> Iterator[list[str]]:
    """The keywords of each of `pictures.ids`. One of several words stays whole."""
    sidecars = defaultdict(list)
    for name in filter(is_sidecar, pictures.names):
        sidecars[name[: -len(SIDECAR_SUFFIX)]].append(name)
    for name in pictures.picture_names:
        keywords = _embedded_keywords(pictures, name)
        # darktable and digiKam write photo.jpg.xmp; Lightroom writes photo.xmp.
        for sidecar in sidecars.get(name, []) + sidecars.get(name.rpartition(".")[0], []):
            keywords += _sidecar_keywords(pictures, sidecar)
        parts = (part for keyword in keywords for part in re.split("[,;|\0]", keyword))
        yield [" ".join(unicodedata.normalize("NFC", part).split()) for part in parts]


def _embedded_keywords(pictures: Pictures, name: str) -> list[str]:
    keywords: list[str] = []
    try:
        with pictures.opened(name) as picture:
            keywords += _iptc_keywords(picture)
            keywords += _xmp_keywords(_xmp_packet(picture))
    except UnreadablePicture as error:
        logger.warning("%s Its keywords are left out.", error)
    return keywords


def _sidecar_keywords(pictures: Pictures, name: str) -> list[str]:
    try:
        with pictures.open_file(name) as file:
            return _xmp_keywords(file.read())
    except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        logger.warning("%s cannot be read: %s. Its keywords are left out.", pictures.root / name, error)
        return []


def _xmp_packet(picture: ImageFile.ImageFile) -> bytes:
    if picture.format == "PNG" and "xmp" not in picture.info:
        picture.load()  # a PNG's text may follow its pixels
    return picture.info.get("xmp") or b""


def _xmp_keywords(packet: bytes) -> list[str]:
    if not (packet := packet.strip(b"\0 \r\n\t")):
        return []
    try:
        root = ElementTree.fromstring(packet)
    except ElementTree.ParseError as error:
        raise ValueError(f"its XMP is damaged ({error})") from error
    return [text for subject in root.iter(SUBJECT) for text in subject.itertext() if text.strip()]


def _iptc_keywords(picture: ImageFile.ImageFile) -> list[str]:
    entries = (IptcImagePlugin.getiptcinfo(picture) or {}).get(IPTC_KEYWORDS) or []
    return [_iptc_text(entry) for entry in ([entries] if isinstance(entries, bytes) else entries) if entry]


def _iptc_text(entry: bytes) -> str:
    """IPTC's mark of the encoding is often missing: programs write UTF-8 or, if older, Windows-1252."""
    try:
        return entry.decode()
    except UnicodeDecodeError:
        return entry.decode("cp1252", "replace")
