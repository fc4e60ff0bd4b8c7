"""Rows of numbers under short keys, kept in the user's cache folder.

Each batch of rows is a file of its own that appears whole and is never changed. So a kill loses one
batch at most, and processes need no locks, which shared disks often lack.
"""

import logging
import os
import secrets
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
import platformdirs
import xxhash

from tagsvm.data.files import replacing

FORMAT_VERSION = 2
KEY_BYTES = 16
BATCH_ROWS = 512  # to read one row is to read its batch

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("TAGSVM_CACHE") or platformdirs.user_cache_dir("tagsvm")).expanduser()


def cache_key(*parts: str) -> bytes:
    return xxhash.xxh3_128_digest("\0".join(parts).encode("utf-8", "surrogatepass"))


def library_versions(libraries: Iterable[str]) -> list[str]:
    """Those that are installed, for the name of a `RowCache`."""
    return [f"{found.version} {name}" for name in libraries for found in metadata.distributions(name=name)]


class RowCache:
    """Rows of one meaning, each under a `cache_key`. `meaning` lists all else that decides the rows."""

    def __init__(self, *meaning: str) -> None:
        self._folder = cache_folder() / f"features-v{FORMAT_VERSION}" / cache_key(*meaning).hex()
        self._places: dict[bytes, tuple[Path, int]] = {}
        self._unsaved: dict[bytes, np.ndarray] = {}
        with suppress(OSError):
            for path in self._folder.glob("[!.]*.npz"):
                if (keys := _read(path, "keys")) is not None:
                    self._places.update((key, (path, row)) for row, key in enumerate(keys.tolist()))

    def read(self, keys: Iterable[bytes]) -> Iterator[tuple[int, np.ndarray]]:
        """The position and row of each key that was stored when the cache was opened."""
        wanted = defaultdict(list)
        for position, key in enumerate(keys):
            if place := self._places.get(key):
                wanted[place[0]].append((position, place[1]))
        for path, pairs in wanted.items():
            if (values := _read(path, "values")) is not None:
                yield from ((position, values[row]) for position, row in pairs)

    def add(self, key: bytes, row: np.ndarray) -> None:
        """Keep a row for the next `save`."""
        self._unsaved[key] = row

    def save(self) -> None:
        """A cache that cannot be written only costs time."""
        keys = list(self._unsaved)
        try:
            for start in range(0, len(keys), BATCH_ROWS):
                self._write(keys[start : start + BATCH_ROWS])
        except OSError as error:
            _warn_once(cache_folder(), error.strerror)
        self._unsaved.clear()

    def _write(self, keys: Sequence[bytes]) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        values = np.stack([self._unsaved[key] for key in keys])
        with replacing(self._folder / f"{secrets.token_hex(8)}.npz") as temporary:
            np.savez(temporary, keys=np.array(keys, f"V{KEY_BYTES}"), values=values)


def _read(path: Path, name: str) -> np.ndarray | None:
    """One array of a batch. A damaged batch is deleted, and its rows are computed again."""
    with suppress(OSError):
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as batch:
                return batch[name]
        except (EOFError, ValueError, KeyError, zipfile.BadZipFile):
            path.unlink()
    return None


@cache
def _warn_once(folder: Path, reason: str) -> None:
    logger.warning(
        "Features are not cached in %s: %s. Set TAGSVM_CACHE to a writable folder.", folder, reason
    )
