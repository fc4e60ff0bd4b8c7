"""Opening zips with `zipfile`, and looking into those that it takes seconds to list.

The record layouts are those of PKWARE's APPNOTE.TXT, section 4.3.
"""

import mmap
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagsvm.data.official.faults import BadArchive

# What `zipfile` raises for a damaged member, an unknown compression or a password.
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, UnicodeError)
_END = struct.Struct("<4s8xII2x")  # signature, the directory's size and offset
_END64 = struct.Struct("<4s36xQQ20x")  # likewise; with the locator that follows it
_LOCAL = struct.Struct("<4s4xH4xI8xHH")  # signature, method, CRC, lengths of the name and the extra fields
_FIRST_MEMBER_BYTES = 1 << 16


def base_name(member: str) -> str:
    """The last part of a path within an archive."""
    return member.replace("\\", "/").rpartition("/")[2]


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """A zip whose faults, also in reading a member, are all `BadArchive`s."""
    with path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            file.seek(0)
            is_cut = file.read(2) == b"PK"
            raise BadArchive(
                path, "it is cut short" if is_cut else "it is not a zip (an error page, perhaps)"
            )
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except (*ZIP_FAULTS, OSError) as error:
            raise BadArchive(path, f"it cannot be unpacked ({error})") from error


@contextmanager
def mapped(path: Path) -> Iterator[mmap.mmap | bytes]:
    """A file's bytes, read on demand."""
    if not path.stat().st_size:
        yield b""
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def directory_span(data: mmap.mmap | bytes) -> tuple[int, int] | None:
    """Where a zip's directory starts and stops. None unless just the end records follow it."""
    stop = len(data) - _END.size
    if stop < _END64.size:
        return None
    signature, size, start = _END.unpack_from(data, stop)
    if (end64 := _END64.unpack_from(data, stop - _END64.size))[0] == b"PK\6\6":
        _, size, start = end64
        stop -= _END64.size
    return (start, stop) if signature == b"PK\5\6" and start + size == stop else None


def directory_holds(path: Path, text: str) -> bool | None:
    """Whether the text occurs in a zip's directory. None if only `zipfile` can tell."""
    with mapped(path) as data:
        span = directory_span(data)
        return None if span is None else data.find(text.encode(), *span) >= 0


def read_if_first(path: Path, name: str) -> bytes | None:
    """A small deflated member, if the zip starts with it and it matches its CRC."""
    with path.open("rb") as file:
        start = file.read(_FIRST_MEMBER_BYTES)
    try:
        signature, method, crc, n_name, n_extra = _LOCAL.unpack_from(start)
        if (signature, method, start[_LOCAL.size :][:n_name]) != (
            b"PK\3\4",
            zipfile.ZIP_DEFLATED,
            name.encode(),
        ):
            return None
        content = zlib.decompress(start[_LOCAL.size + n_name + n_extra :], -zlib.MAX_WBITS)
    except (struct.error, zlib.error):
        return None
    return content if zlib.crc32(content) == crc else None
