"""Reading located content by base name, be it in a zip, in a RAR or unpacked."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from tagsvm.data.files import GENERATED_MARK
from tagsvm.data.official.catalogue import MIRFLICKR_FEATURES, Content
from tagsvm.data.official.faults import BadArchive
from tagsvm.data.official.inputs import Located, locate_part
from tagsvm.data.official.rars import rar_names, read_rar
from tagsvm.data.official.zips import open_zip
from tagsvm.errors import InputError

_MARKER_PATTERN = re.compile(re.escape(GENERATED_MARK))


@dataclass(frozen=True)
class Member:
    """One file of some content. Its stream closes when the next member is asked for."""

    name: str  # the base name, in lower case
    place: str  # for messages
    stream: IO[bytes]

    def lines(self) -> list[str]:
        """The text, cut at line feeds only: tags hold Unicode's other line separators."""
        return as_text(self.stream.read()).removeprefix("\ufeff").rstrip().split("\n")


def as_text(content: bytes) -> str:
    """Users' tags can hold any bytes, and HDF5 cannot store a NUL."""
    return content.decode(errors="replace").replace("\0", "")


def is_rar(found: Located) -> bool:
    """Whether reading it takes the RAR library."""
    return found.archive is not None and found.archive.name.endswith(".rar")


def read_members(found: Located) -> Iterator[Member]:
    """The content's files, in no particular order. Of two with one name, only the first."""
    check_holds(found)
    seen = set()
    for member in _matching(found, found.content.pattern):
        if member.name not in seen:
            seen.add(member.name)
            yield member


def check_holds(found: Located) -> None:
    """Refuse an archive that lacks the files its name promises. Nothing is unpacked."""
    if found.archive is None:
        return
    if is_rar(found):
        _check_names(found.place, found.content, rar_names(found.place))
    else:
        with open_zip(found.place) as archive:
            if found.content is MIRFLICKR_FEATURES and archive.may_hold("eh_descriptors/"):
                current = found.archive.page
                raise BadArchive(found.place, f"it is the older packing (eh_descriptors/), not {current}")
            _check_names(found.place, found.content, (name for name, _ in archive.entries()))


def check_intact(found: Located) -> None:
    """Refuse an archive if any file that will be read fails its CRC."""
    for _ in read_members(found):
        pass


def generated_counts(inputs: Iterable[Located]) -> dict[str, Any] | None:
    """The counts that a generated input declares in place of the official ones; None if there is none."""
    for found in inputs:
        for member in _matching(found, _MARKER_PATTERN):
            return json.load(member.stream)
    return None


def generated_feature_counts(data_dir: Path, features: Located) -> dict[str, Any] | None:
    """As `generated_counts`. The origin of results is that of the tags, so the features may not belie it."""
    images = locate_part(data_dir, features.content.dataset, "tags")
    of_images, of_features = generated_counts(images), generated_counts([features])
    if of_features and images and not of_images:
        raise InputError(
            f"{features.place} holds generated features, but {images[0].place} is not generated. "
            "Keep generated data in a data folder of its own."
        )
    return of_images or of_features


def _check_names(path: Path, content: Content, names: Iterable[str]) -> None:
    held = []
    for name in filter(content.pattern.fullmatch, names):
        held.append(name)
        if not content.lacks(held):
            return
    example = re.sub(r"(\[.*?]|\.)(\+|\{\d})", "*", content.lacks(held)[0]).replace("\\", "")
    raise BadArchive(path, f"it holds no {example}")


def _matching(found: Located, pattern: re.Pattern[str]) -> Iterator[Member]:
    if found.archive is None:
        for path in found.files:
            if pattern.fullmatch(path.name):
                with path.open("rb") as stream:
                    yield Member(path.name.lower(), str(path), stream)
    elif is_rar(found):
        for name, content in read_rar(found.place, pattern):
            yield Member(name.lower(), f"{name} in {found.place}", content)
    else:
        with open_zip(found.place) as archive:
            if pattern is _MARKER_PATTERN and not archive.may_hold(GENERATED_MARK):
                return
            for name, entry in archive.entries():
                if pattern.fullmatch(name):
                    yield Member(name.lower(), f"{name} in {found.place}", io.BytesIO(archive.read(entry)))
