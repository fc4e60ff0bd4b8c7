"""Reading located content by base name, be it in a zip, in a RAR or unpacked."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tagsvm.data.files import GENERATED_MARK
from tagsvm.data.official.catalogue import MIRFLICKR_FEATURES
from tagsvm.data.official.faults import BadArchive
from tagsvm.data.official.inputs import Located, locate_part
from tagsvm.data.official.rars import rar_names, read_rar
from tagsvm.data.official.zips import base_name, directory_holds, open_zip, read_if_first
from tagsvm.errors import InputError

CHUNK_BYTES = 4 << 20


@dataclass(frozen=True)
class Member:
    """One file of some content. It can be read once, before the next member is asked for."""

    name: str  # the base name, in lower case
    place: str  # for messages
    chunks: Iterable[bytes]

    def read(self) -> bytes:
        return b"".join(self.chunks)

    def lines(self) -> list[str]:
        """The text, cut at line feeds only: tags hold Unicode's other line separators."""
        return decoded(self.read()).removeprefix("\ufeff").rstrip().split("\n")


def decoded(content: bytes) -> str:
    """Users' tags can hold any bytes, and HDF5 cannot store a NUL."""
    return content.decode(errors="replace").replace("\0", "")


def is_rar(archive: str | None) -> bool:
    """Whether reading the archive of this name takes the RAR library."""
    return archive is not None and archive.endswith(".rar")


def member_names(found: Located) -> list[str]:
    """The base names of all the files, also those that are not read. Nothing is unpacked."""
    if found.archive is None:
        return [path.name for path in found.files]
    if is_rar(found.archive):
        return rar_names(found.place)
    with open_zip(found.place) as archive:
        return list(map(base_name, archive.namelist()))


def read_members(found: Located, is_wanted: Callable[[str], object] | None = None) -> Iterator[Member]:
    """The content's files, or those with a wanted base name. Of two with one name, only the first."""
    check_holds(found)
    seen = set()
    for member in _matching(found, is_wanted or found.content.pattern.fullmatch):
        if member.name not in seen:
            seen.add(member.name)
            yield member


def check_holds(found: Located) -> None:
    """Refuse an archive that lacks the files its name promises. Nothing is unpacked."""
    content = found.content
    if found.archive is None or (content.sample and directory_holds(found.place, content.sample)):
        return
    names = member_names(found)
    if content is MIRFLICKR_FEATURES and "eh1.txt" in names:
        raise BadArchive(
            found.place, "it is the older packing (eh_descriptors/), not that of mirflickr1m.v3b"
        )
    for pattern in content.lacks(names):
        example = re.sub(r"(\[.*?]|\.)(\+|\{\d})", "*", re.sub(r"\(.*\)\?|\\", "", pattern))
        raise BadArchive(found.place, f"it holds no {example}")


def generated_counts(inputs: Iterable[Located]) -> dict[str, Any] | None:
    """The counts that a generated input declares in place of the official ones; None if there is none."""
    for found in inputs:
        if found.content.sample:
            if mark := read_if_first(found.place, GENERATED_MARK):
                return json.loads(mark)
            if directory_holds(found.place, GENERATED_MARK) is False:
                continue
        for member in _matching(found, GENERATED_MARK.__eq__):
            return json.loads(member.read())
    return None


def check_same_origin(data_dir: Path, found: Located) -> None:
    """The origin of results is that of the tags, so features and pictures may not belie it."""
    images = locate_part(data_dir, found.content.dataset, "tags")
    if images and generated_counts([found]) and not generated_counts(images):
        raise InputError(
            f"{found.place} holds generated {found.content.name}, but {images[0].place} is not generated. "
            "Keep generated data in a data folder of its own."
        )


def _matching(found: Located, is_wanted: Callable[[str], object]) -> Iterator[Member]:
    if found.archive is None:
        for path in found.files:
            if is_wanted(path.name):
                with path.open("rb") as file:
                    yield Member(path.name.lower(), str(path), iter(partial(file.read, CHUNK_BYTES), b""))
    elif is_rar(found.archive):
        for name, chunks in read_rar(found.place, is_wanted):
            yield Member(name.lower(), f"{name} in {found.place}", chunks)
    else:
        with open_zip(found.place) as archive:
            for entry in archive.infolist():
                if is_wanted(name := base_name(entry.filename)):
                    yield Member(name.lower(), f"{name} in {found.place}", [archive.read(entry)])
