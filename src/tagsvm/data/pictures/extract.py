"""Features of many pictures: cached, in parallel, with a progress bar."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np
from PIL import Image

from tagsvm.data.pictures.backbone import Backbone
from tagsvm.data.pictures.batch import PictureBatch
from tagsvm.data.pictures.cache import RowCache, library_versions
from tagsvm.data.pictures.catalogue import BUILT_IN, SIGLIP2, computed_feature
from tagsvm.data.pictures.decode import UnreadablePicture
from tagsvm.data.pictures.descriptors import Descriptor
from tagsvm.data.pictures.feature import DECODED_SIDE, Extractor, Feature
from tagsvm.data.pictures.identity import KnownPictures, content_key, picture_key, stamp_key
from tagsvm.data.pictures.photos import Pictures
from tagsvm.data.pictures.pretrained import fetch_model
from tagsvm.data.pictures.siglip2 import Siglip2
from tagsvm.errors import InputError

BATCH_SIZE = 16
MAX_DEFAULT_THREADS = 8  # each thread holds one picture at full size
SAVE_SECONDS = 20

logger = logging.getLogger(__name__)


def extractor(name: str, threads: int, kind: str = "") -> Extractor:
    """The extractor of a computed feature: of this `kind`, if that still exists, or else of today's."""
    if name in BUILT_IN:
        return Descriptor(name)
    return Siglip2() if name == SIGLIP2 else Backbone(name, threads, kind)


def extract(
    pictures: Pictures, kinds: Mapping[str, str], ids: Sequence[str], threads: int | None
) -> dict[str, Feature]:
    """The features of these ids, by name. A picture that cannot be read is logged and marked absent."""
    threads = threads or _default_threads()
    files = pictures.locate(ids)
    rows = {file: row for row, file in enumerate(dict.fromkeys(files))}
    tables = {name: _Table(name, extractor(name, threads, kind), len(rows)) for name, kind in kinds.items()}
    _Extraction(pictures, list(rows), tables).run(threads)
    if not all(table.present.any() for table in tables.values()) and files:
        raise InputError(
            f"{pictures.root}: none of the {len(files):,} pictures can be read. Check the files."
        )
    order = slice(None) if len(rows) == len(files) else [rows[file] for file in files]
    return {
        name: Feature(table.values[order], table.present[order], table.extractor.kind)
        for name, table in tables.items()
    }


class _Table:
    """One feature's rows, filled from the cache and then as they are computed."""

    def __init__(self, name: str, extractor: Extractor, count: int) -> None:
        described = computed_feature(name)
        assert described
        self.extractor = extractor
        self.cache = RowCache(extractor.kind, extractor.code, *library_versions(described.after_decoding))
        self.values = np.zeros((count, described.dimensions or 0), np.float32)
        self.present = np.zeros(count, bool)

    def fill(self, row: int, values: np.ndarray) -> None:
        if not self.values.shape[1]:
            self.values = np.zeros((len(self.present), len(values)), np.float32)
        self.values[row] = values
        self.present[row] = True


class _Photo:
    """What a worker finds out about one file."""

    def __init__(self, pictures: Pictures, file: str, row: int) -> None:
        self.row = row
        self.content_key = content_key(pictures, file)
        self.key = b""  # the picture's; it stays empty if the file cannot be read
        self.cached: dict[str, np.ndarray] = {}
        self.computed: dict[str, np.ndarray] = {}
        self.decoded: dict[int, Image.Image] = {}
        self._decode = partial(pictures.decode, file)

    def decode(self, side: int) -> bool:
        """Whether the picture is now in `decoded` at this size."""
        try:
            self.decoded[side] = self.decoded.get(side) or self._decode(side)
        except UnreadablePicture as error:
            logger.warning("%s It is skipped.", error)
        return side in self.decoded


class _Extraction:
    """Workers only read the tables and caches. The calling thread writes them."""

    def __init__(self, pictures: Pictures, files: list[str], tables: dict[str, _Table]) -> None:
        self._pictures = pictures
        self._files = files
        self._tables = tables
        self._known = KnownPictures()
        self._stamps = [stamp_key(pictures, file) for file in files]

    def run(self, threads: int) -> None:
        keys = self._known.look_up(self._stamps)
        for table in self._tables.values():
            for row, values in table.cache.read(keys):
                table.fill(row, values)
        missing = np.flatnonzero(~np.all([table.present for table in self._tables.values()], axis=0)).tolist()
        if not missing:
            return
        if SIGLIP2 in self._tables:
            fetch_model(SIGLIP2)  # in a worker, the download could not be interrupted
        from tqdm import tqdm

        photos = tqdm(
            _in_batches(self._process, missing, threads),
            total=len(missing),
            desc="Features",
            unit=" pictures",
            delay=1,
            smoothing=0,
            disable=None,
        )
        saved = time.monotonic()
        try:
            for photo in photos:
                self._keep(photo)
                if time.monotonic() - saved > SAVE_SECONDS:
                    self._save()
                    saved = time.monotonic()
        finally:
            self._save()

    def _process(self, rows: list[int]) -> list[_Photo]:
        photos = [_Photo(self._pictures, self._files[row], row) for row in rows]
        for photo, key in zip(photos, self._known.look_up([one.content_key for one in photos]), strict=True):
            photo.key = key
            if not key and photo.decode(DECODED_SIDE):
                photo.key = picture_key(photo.decoded[DECODED_SIDE])
        batches: dict[tuple[object, ...], PictureBatch] = {}  # the built-in features share their first steps
        for name, table in self._tables.items():
            for position, values in table.cache.read(photo.key for photo in photos):
                photos[position].cached[name] = values
            side = table.extractor.side
            if new := [one for one in photos if one.key and name not in one.cached and one.decode(side)]:
                batch = batches.setdefault((side, *new), PictureBatch([photo.decoded[side] for photo in new]))
                for photo, values in zip(new, table.extractor.compute(batch), strict=True):
                    photo.computed[name] = values
        return photos

    def _keep(self, photo: _Photo) -> None:
        if photo.key:
            for key in filter(None, [self._stamps[photo.row], photo.content_key]):
                self._known.remember(key, photo.key)
        for name, values in photo.computed.items():
            self._tables[name].cache.add(photo.key, values)
        for name, values in (photo.cached | photo.computed).items():
            self._tables[name].fill(photo.row, values)

    def _save(self) -> None:
        for table in self._tables.values():
            table.cache.save()
        self._known.save()


def _in_batches(work: Callable[[list[int]], list[_Photo]], rows: list[int], threads: int) -> Iterator[_Photo]:
    """The results in order. Few batches are queued, so that an interrupt or error stops the work soon."""
    size = min(BATCH_SIZE, -(-len(rows) // threads))
    running: deque[Future[list[_Photo]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(rows), size):
            running.append(pool.submit(work, rows[start : start + size]))
            if len(running) > threads:
                yield from running.popleft().result()
        for future in running:
            yield from future.result()


def _default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_DEFAULT_THREADS)
