"""Reading zips of a million members.

`zipfile` builds an object for each member and a stream for each read, which takes several times as
long as the decompression. The record layouts are those of PKWARE's APPNOTE.TXT, section 4.3.
"""

import mmap
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagsvm.data.official.faults import BadArchive

_END = struct.Struct("<12xII2x")  # the directory's size and offset
_END64_LOCATOR = struct.Struct("<4s4xQ4x")  # signature, offset of the 64-bit end record
_END64 = struct.Struct("<40xQQ")
_NAME = struct.Struct("<4s24xHHH12x")  # signature; lengths of name, extra fields and comment
_STORAGE = struct.Struct("<8xHH4xIIIHH10xI")  # flags, method, CRC, two sizes, two lengths, offset
_LOCAL = struct.Struct("<26xHH")  # lengths of name and extra fields
_STORED, _DEFLATED = 0, 8
_SEE_ZIP64 = 0xFFFFFFFF
_LONGEST_COMMENT = 0xFFFF


class ZipReader:
    """A member is known by its *entry*: the position of its record in the zip's directory."""

    def __init__(self, path: Path, data: mmap.mmap) -> None:
        self.path, self._data = path, data
        end = data.rfind(b"PK\5\6", max(0, len(data) - _END.size - _LONGEST_COMMENT))
        if end < _END64_LOCATOR.size:
            raise BadArchive(path, "it is cut short")
        size, self._start = _END.unpack_from(data, end)
        signature, end64 = _END64_LOCATOR.unpack_from(data, end - _END64_LOCATOR.size)
        if signature == b"PK\6\7":
            size, self._start = _END64.unpack_from(data, end64)
        self._stop = self._start + size

    def entries(self) -> Iterator[tuple[str, int]]:
        """Each member's base name and entry."""
        # By position, not by count: some packers let the count wrap at 65,536.
        data, entry = self._data, self._start
        while entry < self._stop:
            signature, n_name, n_extra, n_comment = _NAME.unpack_from(data, entry)
            if signature != b"PK\1\2":
                raise BadArchive(self.path, "its directory is garbled")
            name_start = entry + _NAME.size
            name = data[name_start : name_start + n_name].decode(errors="replace")
            yield name.replace("\\", "/").rpartition("/")[2], entry
            entry = name_start + n_name + n_extra + n_comment

    def may_hold(self, name: str) -> bool:
        """False if no member's path contains `name`. Far quicker than `entries`."""
        return self._data.find(name.encode(), self._start, self._stop) >= 0

    def name(self, entry: int) -> str:
        """A member's path within the zip."""
        start = entry + _NAME.size
        return self._data[start : start + _NAME.unpack_from(self._data, entry)[1]].decode(errors="replace")

    def read(self, entry: int) -> bytes:
        """A member's content, checked against its CRC."""
        data = self._data
        flags, method, crc, packed_size, size, n_name, n_extra, offset = _STORAGE.unpack_from(data, entry)
        if flags & 1 or method not in (_STORED, _DEFLATED):
            raise BadArchive(
                self.path, "it is encrypted or oddly compressed (pack it again as an ordinary zip)"
            )
        if _SEE_ZIP64 in (size, packed_size, offset):
            extra = entry + _STORAGE.size + n_name
            _, packed_size, offset = _widened(data[extra : extra + n_extra], size, packed_size, offset)
        start = offset + _LOCAL.size + sum(_LOCAL.unpack_from(data, offset))
        content = data[start : start + packed_size]
        try:
            if method == _DEFLATED:
                content = zlib.decompress(content, -zlib.MAX_WBITS)
        except zlib.error as error:
            raise BadArchive(self.path, f"{self.name(entry)} cannot be unpacked") from error
        if zlib.crc32(content) != crc:
            raise BadArchive(self.path, f"{self.name(entry)} fails its CRC")
        return content


def _widened(extra: bytes, *values: int) -> list[int]:
    """The values, with those too big for 32 bits taken from the zip64 extra field."""
    while (field := struct.unpack_from("<HH", extra))[0] != 1:
        extra = extra[4 + field[1] :]
    wide = iter(struct.unpack_from(f"<{values.count(_SEE_ZIP64)}Q", extra, 4))
    return [next(wide) if value == _SEE_ZIP64 else value for value in values]


@contextmanager
def open_zip(path: Path) -> Iterator[ZipReader]:
    """A reader whose faults are all `InputError`s."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise BadArchive(path, "it is not a zip (an error page, perhaps)")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            try:
                yield ZipReader(path, data)
            except (struct.error, OverflowError) as error:
                raise BadArchive(path, "its directory is garbled") from error
