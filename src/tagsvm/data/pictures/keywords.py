"""A photo's keywords, from its sidecars or else from its picture files."""

from typing import NamedTuple

from tagsvm.data.pictures.fields import (
    COPIED,
    SUGGESTED,
    WINDOWS_FIELDS,
    Fields,
    Keyword,
    levels,
    parse,
    parse_all,
    stated_keywords,
)
from tagsvm.data.pictures.metadata import read_blocks
from tagsvm.data.pictures.photos import Pictures
from tagsvm.data.pictures.xmp import DamagedXmp, Packet, decode_text


class PhotoKeywords(NamedTuple):
    own: list[Keyword]
    suggested: list[Keyword]  # written by tagsvm


def read_keywords(pictures: Pictures, name: str) -> PhotoKeywords:
    """The keywords of one of `pictures.picture_names`. What cannot be read goes to `pictures.skipped`."""
    packets: list[Fields] = []
    keywords: list[Keyword] = []
    for file in pictures.files_of(name):
        sidecars = [_sidecar_fields(pictures, sidecar) for sidecar in pictures.sidecars_of(file)]
        packets += sidecars
        stated = [found for found in map(stated_keywords, sidecars) if found is not None]
        if stated:
            keywords += [keyword for found in stated for keyword in found]
        else:
            embedded, its_packets = _read_embedded(pictures, file)
            keywords += embedded
            packets += its_packets
    suggested = parse_all(item for fields in packets for item in fields.get(SUGGESTED, []))
    if suggested:
        # Photo managers copy our keywords into other fields and files, and add their parents as keywords.
        ours = levels(suggested) - levels(
            parse_all(item for fields in packets for item in fields.get(COPIED, []))
        )
        keywords = [keyword for keyword in keywords if keyword[-1].casefold() not in ours]
    return PhotoKeywords(list(dict.fromkeys(keywords)), list(dict.fromkeys(suggested)))


def _sidecar_fields(pictures: Pictures, name: str) -> Fields:
    try:
        with pictures.open_file(name) as file:
            return Packet(file.read()).fields()
    except Exception as error:  # archives report damage with errors of nearly every type
        pictures.report_unreadable(name, error)
        return {}


def _read_embedded(pictures: Pictures, name: str) -> tuple[list[Keyword], list[Fields]]:
    """The keywords within a picture file, and the fields of its XMP packets."""
    try:
        with pictures.open_file(name) as file:
            blocks = read_blocks(file, name)
    except Exception as error:
        pictures.report_unreadable(name, error)
        return [], []
    packets = []
    for content in blocks.xmp:
        try:
            packets.append(Packet(content).fields())
        except DamagedXmp as error:
            pictures.report_unreadable(name, error)
    keywords = [keyword for fields in packets for keyword in stated_keywords(fields) or []]
    nested = {item for fields in packets for field in WINDOWS_FIELDS for item in fields.get(field, [])}
    texts = [decode_text(entry.strip(b"\0"))[0] for entry in blocks.iptc]
    texts += blocks.windows.decode("utf-16-le", "ignore").rstrip("\0").split(";")
    return keywords + [keyword for text in texts if text not in nested for keyword in parse(text)], packets
