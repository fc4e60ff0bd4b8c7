"""`tagsvm.search`: photos by a detector's score."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagsvm.data.collection.images import read_images
from tagsvm.data.collection.layout import images_table
from tagsvm.errors import InputError
from tagsvm.method.evaluation import best_first
from tagsvm.tool.arguments import PathLike, as_path, check_count, thread_count
from tagsvm.tool.detector import Detector
from tagsvm.tool.features import same_features

GALLERY_PHOTOS = 100


@dataclass(frozen=True)
class Hits:
    """Photos, best first: their ids and scores."""

    ids: list[str]
    scores: np.ndarray


def search(
    detector: Detector | PathLike,
    photos: PathLike,
    *,
    top: int | None = None,
    html: PathLike | None = None,
    threads: int | None = None,
) -> Hits:
    """Rank a collection, or a folder or zip file of photos, with a detector or its file. Tags play no part.

    `top` keeps the best photos only. `html` names a gallery to write of those, or of the best 100.
    """
    folder, threads = as_path(photos), thread_count(threads)
    check_count("top", top)
    if not isinstance(detector, Detector):
        if as_path(detector).is_dir():
            raise InputError(f"{detector} is a folder. Give the detector's file first, and then the photos.")
        detector = Detector.load(detector)
    ids = _ids(folder)
    if html is not None:
        from tagsvm.tool import gallery

        gallery.check_possible(as_path(html), folder, min(top or GALLERY_PHOTOS, len(ids)))
    features = same_features(folder, detector.features, ids, threads)
    rows = np.flatnonzero(np.all([one.present for one in features], axis=0))
    scores = detector.scores(
        {name: one.values for name, one in zip(detector.features, features, strict=True)}, threads
    )[rows]
    best = best_first(scores, top or len(scores))
    hits = Hits([ids[row] for row in rows[best].tolist()], scores[best])
    if html is not None:
        shown = slice(top or GALLERY_PHOTOS)
        gallery.write(
            as_path(html), detector.terms, folder, hits.ids[shown], hits.scores[shown], len(rows), threads
        )
    return hits


def _ids(folder: Path) -> list[str]:
    if images_table(folder):
        return read_images(folder).ids
    from tagsvm.data.pictures.source import open_pictures

    with open_pictures(folder) as pictures:
        return pictures.ids
