"""Where the archives come from. No reader may import this, or editing an address would rerun the study."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

CAPTURES = "captures+"  # before a query of the Internet Archive's index
ZIPS = "zips+"  # before the manifest of a set of zips


@dataclass(frozen=True)
class Published:
    """One archive's entry in the file of addresses."""

    size: int
    pin: str = ""
    pages: Sequence[str] = ()
    sources: Sequence[str] = ()


@cache
def published() -> dict[str, Published]:
    """By the archive's name."""
    entries = yaml.safe_load(Path(__file__).with_name("addresses.yaml").read_bytes())
    return {archive: Published(**entry) for archive, entry in entries.items()}


def default_sources() -> dict[str, list[str]]:
    """The sources of each archive that can be downloaded."""
    return {archive: list(entry.sources) for archive, entry in published().items() if entry.sources}


def pin_of(archive: str, source: str, checksums: Mapping[str, str]) -> str:
    """The checksum that a copy from this source must have: the user's, else the published one, or none."""
    is_repacked = source.startswith(ZIPS) and archive.endswith(".zip")
    return checksums.get(archive, "" if is_repacked else published()[archive].pin).lower()


def shown(archive: str, source: str) -> str:
    """A source for messages and records. Unless it is built in, its user, password and query are left out."""
    return source if source in published()[archive].sources else re.sub(r"(?<=//)[^/]*@|[?#].*", "", source)


def whose_copy(archive: str, source: str) -> str:
    """In words, for the report."""
    address = shown(archive, source).removeprefix(ZIPS).partition("//")[2]
    host = address.partition("/")[0]
    if source.startswith(ZIPS):
        return f"a third party's ({address.rpartition('/')[0]})"
    if re.search(r"/web/\d+id_/", address):
        return f"the Internet Archive's ({address})"
    if source in published()[archive].sources:
        return f"the publisher's ({host})"
    return f"from a source in the settings ({host})"
