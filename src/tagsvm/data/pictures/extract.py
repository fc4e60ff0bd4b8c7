"""Features of many pictures: cached, in parallel, with a progress bar."""

import logging
import os
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np

from tagsvm.data.collection.layout import BACKBONE_PREFIX
from tagsvm.data.pictures.backbone import Backbone
from tagsvm.data.pictures.batch import PictureBatch
from tagsvm.data.pictures.cache import FeatureCache, cache_key
from tagsvm.data.pictures.decode import UnreadablePicture
from tagsvm.data.pictures.descriptors import Descriptor
from tagsvm.data.pictures.feature import Extractor, Feature
from tagsvm.data.pictures.source import Pictures
from tagsvm.errors import InputError

# The same for every extractor, so that a feature does not depend on what is computed with it.
DECODED_SIDE = 256
BATCH_SIZE = 16
MAX_DEFAULT_THREADS = 8  # each thread holds one picture at full size
SAVE_SECONDS = 20

logger = logging.getLogger(__name__)

Computed = dict[str, tuple[list[int], np.ndarray]]  # for each feature, some rows and their values


def extract(
    pictures: Pictures, names: Sequence[str], ids: Sequence[str], threads: int | None
) -> dict[str, Feature]:
    """The named features of these ids. A picture that cannot be read is logged and marked absent."""
    threads = threads or _default_threads()
    files = pictures.locate(ids)
    distinct = {file: row for row, file in enumerate(dict.fromkeys(files))}
    rows = {_key(pictures, file): row for file, row in distinct.items()}
    tables = {name: _Table(_extractor(name, threads), pictures, rows) for name in names}
    _compute_missing(pictures, list(distinct), tables, threads)
    if not all(table.present.any() for table in tables.values()) and files:
        raise InputError(
            f"{pictures.root}: none of the {len(files):,} pictures can be read. Check the files."
        )
    order = slice(None) if len(distinct) == len(files) else [distinct[file] for file in files]
    return {
        name: Feature(table.values[order], table.present[order], table.extractor.kind)
        for name, table in tables.items()
    }


class _Table:
    """One feature's rows, filled from the cache and then as they are computed."""

    def __init__(self, extractor: Extractor, pictures: Pictures, rows: dict[bytes, int]) -> None:
        self.extractor = extractor
        self.cache = FeatureCache(pictures.root, extractor.kind)
        self.values = np.zeros((len(rows), 0), np.float32)
        self.present = np.zeros(len(rows), bool)
        self._keys = list(rows)
        self._unsaved: list[int] = []
        for keys, values in self.cache.read():
            found = np.array([rows.get(key, -1) for key in keys])
            self._fill(found[found >= 0], values[found >= 0])

    def _fill(self, rows: np.ndarray | list[int], values: np.ndarray) -> None:
        if not self.values.shape[1]:
            self.values = np.zeros((len(self.present), values.shape[1]), np.float32)
        self.values[rows], self.present[rows] = values, True

    def add(self, rows: list[int], values: np.ndarray) -> None:
        self._fill(rows, values)
        self._unsaved += rows

    def save(self) -> None:
        self.cache.add([self._keys[row] for row in self._unsaved], self.values[self._unsaved])
        self._unsaved = []


def _compute_missing(pictures: Pictures, files: list[str], tables: dict[str, _Table], threads: int) -> None:
    missing = np.flatnonzero(~np.all([table.present for table in tables.values()], axis=0)).tolist()
    if not missing:
        return
    from tqdm import tqdm

    saved = time.monotonic()
    try:
        with tqdm(total=len(missing), desc="Features", unit=" pictures", delay=1, disable=None) as progress:
            for count, computed in _run_batches(pictures, files, missing, tables, threads):
                for name, (rows, values) in computed.items():
                    tables[name].add(rows, values)
                progress.update(count)
                if time.monotonic() - saved > SAVE_SECONDS:
                    for table in tables.values():
                        table.save()
                    saved = time.monotonic()
    finally:
        for table in tables.values():
            table.save()
    current = {_key(pictures, file) for file in pictures.picture_names}
    for table in tables.values():
        table.cache.drop_stale(current)


def _run_batches(
    pictures: Pictures, files: list[str], rows: list[int], tables: dict[str, _Table], threads: int
) -> Iterator[tuple[int, Computed]]:
    """Each batch's size and result. Few are queued, so that an interrupt or error stops the work soon."""
    size = min(BATCH_SIZE, -(-len(rows) // threads))
    running: deque[tuple[int, Future[Computed]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(rows), size):
            batch = {row: files[row] for row in rows[start : start + size]}
            running.append((len(batch), pool.submit(_compute_batch, pictures, batch, tables)))
            if len(running) > threads:
                count, future = running.popleft()
                yield count, future.result()
        for count, future in running:
            yield count, future.result()


def _compute_batch(pictures: Pictures, files: dict[int, str], tables: dict[str, _Table]) -> Computed:
    decoded = {}
    for row, file in files.items():
        try:
            decoded[row] = pictures.decode(file, DECODED_SIDE)
        except UnreadablePicture as error:
            logger.warning("%s It is skipped.", error)
    whole, computed = PictureBatch(list(decoded.values())), {}
    for name, table in tables.items():
        if rows := [row for row in decoded if not table.present[row]]:
            batch = whole if len(rows) == len(decoded) else PictureBatch([decoded[row] for row in rows])
            computed[name] = rows, table.extractor.compute(batch)
    return computed


def _extractor(name: str, threads: int) -> Extractor:
    return Backbone(name, threads) if name.startswith(BACKBONE_PREFIX) else Descriptor(name)


def _key(pictures: Pictures, file: str) -> bytes:
    return cache_key(file, pictures.stamp(file))


def _default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_DEFAULT_THREADS)
