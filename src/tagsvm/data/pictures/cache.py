"""Computed features, kept in the user's cache folder.

Each batch of rows is a file of its own that appears whole and is never changed. So a kill loses one
batch at most, and processes need no locks, which shared disks often lack.
"""

import hashlib
import logging
import os
import secrets
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from tagsvm.data.files import replacing
from tagsvm.data.fingerprints import file_digest

FORMAT_VERSION = 1
KEY_BYTES = 16

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("TAGSVM_CACHE") or platformdirs.user_cache_dir("tagsvm")).expanduser()


def cache_key(*parts: str) -> bytes:
    text = "\0".join(parts).encode("utf-8", "surrogateescape")
    return hashlib.blake2b(text, digest_size=KEY_BYTES).digest()


class FeatureCache:
    """The rows of one kind of feature for one folder or zip file, each under a `cache_key`."""

    def __init__(self, source: Path, kind: str) -> None:
        # With the code in the key, an edit to an extractor is never answered with its old values.
        code = map(file_digest, sorted(Path(__file__).parent.glob("*.py")))
        name = cache_key(str(source.resolve()), kind, *code).hex()
        self.folder = cache_folder() / f"features-v{FORMAT_VERSION}" / name
        self._keys_read: dict[Path, list[bytes]] = {}
        self._writable = True

    def read(self) -> Iterator[tuple[list[bytes], np.ndarray]]:
        """Each stored batch: its keys, and its (keys, dimensions) values."""
        for path in self._batch_files():
            try:
                with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as batch:
                    keys, values = batch["keys"].tolist(), batch["values"]
            except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):
                self._keys_read[path] = []  # its rows are computed again
                continue
            self._keys_read[path] = keys
            yield keys, values

    def add(self, keys: Sequence[bytes], values: np.ndarray) -> None:
        """Store a batch. A cache that cannot be written only costs time."""
        if not keys or not self._writable:
            return
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self.folder / f"{secrets.token_hex(8)}.npz") as temporary:
                np.savez(temporary, keys=np.array(keys, f"V{KEY_BYTES}"), values=values)
        except OSError as error:
            self._writable = False
            logger.warning("Features are not cached: %s. Set TAGSVM_CACHE to a writable folder.", error)

    def drop_stale(self, current: set[bytes]) -> None:
        """Delete the batches that were read and hold none of these keys."""
        for path, keys in self._keys_read.items():
            if current.isdisjoint(keys):
                with suppress(OSError):
                    path.unlink()

    def _batch_files(self) -> list[Path]:
        with suppress(OSError):
            return sorted(self.folder.glob("[!.]*.npz"))
        return []
