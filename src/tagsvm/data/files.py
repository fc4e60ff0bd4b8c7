"""Writing a file whole or not at all, and the file names that have a meaning everywhere."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL_PREFIX = ".partial-"
# In a collection or an archive, this file says that the data is generated.
GENERATED_MARK = "GENERATED.json"


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[Path]:
    """A temporary path with the same suffix, renamed to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{PARTIAL_PREFIX}{secrets.token_hex(6)}{path.suffix}")
    try:
        yield temporary
        if durable:  # a full disk or a dying node may only show when the data is flushed
            with temporary.open("rb") as written:
                os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str, durable: bool = True) -> None:
    """Replace `path` with UTF-8 text."""
    with replacing(path, durable) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def relative(path: str) -> str:
    """The path from the working folder."""
    return os.path.relpath(path) if os.path.isabs(path) else path  # noqa: PTH117


def without_place(path: str) -> str:
    """A path that says nothing of the folders outside the working folder."""
    return f"…/{Path(path).name}" if relative(path).startswith("..") else relative(path)
