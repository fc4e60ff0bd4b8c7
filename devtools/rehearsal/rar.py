"""A writer of uncompressed RAR archives, in the format that NUS-WIDE's has (RAR 1.5 to 4)."""

import struct
import zlib
from collections.abc import Iterable
from pathlib import Path

from tagsvm.data.files import replacing

SIGNATURE = b"Rar!\x1a\x07\x00"
ARCHIVE_BLOCK, FILE_BLOCK, END_BLOCK = 0x73, 0x74, 0x7B
HAS_DATA, UTF8_NAME = 0x8000, 0x0200
WINDOWS, NEW_YEAR_1980, VERSION, STORED, PLAIN_FILE = 2, 0x00210000, 20, 0x30, 0x20


def write_rar(path: Path, members: Iterable[tuple[str, bytes | Iterable[bytes]]]) -> None:
    """Store (name, content) members, each under 4 GB. Content may come in pieces; names use "/"."""
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.write(SIGNATURE + _block(ARCHIVE_BLOCK, 0, bytes(6)))
        for name, content in members:
            start, size, checksum = file.tell(), 0, 0
            file.write(_file_block(name, size, checksum))
            for piece in [content] if isinstance(content, bytes) else content:
                size += file.write(piece)
                checksum = zlib.crc32(piece, checksum)
            end = file.tell()
            file.seek(start)
            file.write(_file_block(name, size, checksum))
            file.seek(end)
        file.write(_block(END_BLOCK, 0, b""))


def _file_block(name: str, size: int, checksum: int) -> bytes:
    stored_name = name.replace("/", "\\").encode()
    fields = (size, size, WINDOWS, checksum, NEW_YEAR_1980, VERSION, STORED, len(stored_name), PLAIN_FILE)
    flags = HAS_DATA if name.isascii() else HAS_DATA | UTF8_NAME
    return _block(FILE_BLOCK, flags, struct.pack("<IIBIIBBHI", *fields) + stored_name)


def _block(kind: int, flags: int, body: bytes) -> bytes:
    header = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
    return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header
