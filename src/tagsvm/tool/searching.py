"""`tagsvm.search`: photos by a detector's score."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagsvm.data.collection.features import STORED_PREFIX
from tagsvm.data.collection.library import photo_ids, read_library
from tagsvm.data.pictures.listing import is_picture
from tagsvm.errors import InputError
from tagsvm.method.evaluation import best_first
from tagsvm.method.matching import Keywords
from tagsvm.tool.arguments import PathLike, Words, as_path, as_patterns, check_count, thread_count
from tagsvm.tool.detector import Detector
from tagsvm.tool.features import same_features
from tagsvm.tool.pool import usable_photos

GALLERY_PHOTOS = 100


@dataclass(frozen=True)
class Hits:
    """Photos, best first: their ids and scores."""

    ids: list[str]
    scores: np.ndarray


def search(
    detector: Detector | PathLike,
    photos: PathLike | Iterable[PathLike],
    *,
    top: int | None = None,
    html: PathLike | None = None,
    exclude: Words = (),
    threads: int | None = None,
) -> Hits:
    """Rank a collection, a folder or zip file of photos, or a list of photos and folders. Tags play no part.

    `top` keeps the best photos only. `html` names a gallery to write of those, or of the best 100.
    """
    where = as_path(photos) if isinstance(photos, str | os.PathLike) else list(map(as_path, photos))
    if isinstance(where, Path) and is_picture(where.name) and where.is_file():
        where = [where]
    patterns = as_patterns(exclude)
    threads = thread_count(threads)
    check_count("top", top)
    if not isinstance(detector, Detector):
        if as_path(detector).is_dir():
            raise InputError(f"{detector} is a folder. Give the detector's file first, and then the photos.")
        detector = Detector.load(detector)
    # A photo that images.csv lacks has no stored features either.
    from_pictures = not any(kind.startswith(STORED_PREFIX) for kind in detector.features.values())
    if isinstance(where, list) and not from_pictures:
        raise InputError(
            "The detector was trained on stored features, so it searches one collection that has them. "
            "To search any photos, train again with --from-pictures."
        )
    ids = photo_ids(where, patterns, from_pictures)
    if html is not None:
        from tagsvm.tool import gallery

        gallery.check_possible(as_path(html), where, min(top or GALLERY_PHOTOS, len(ids)))

    loaded = same_features(where, detector.features, ids, threads, detector.columns)
    features = dict(zip(detector.features, loaded, strict=True))
    rows = np.flatnonzero(usable_photos(features, ids))
    scores = detector.scores({name: one.values for name, one in features.items()}, threads)[rows]
    best = best_first(scores, top or len(scores))
    hits = Hits([ids[row] for row in rows[best].tolist()], scores[best])
    if html is not None:
        shown = hits.ids[: top or GALLERY_PHOTOS]
        cards = [
            gallery.Card(image_id, float(score), *own)
            for image_id, score, own in zip(
                shown, hits.scores, _keywords(where, patterns, shown, detector.terms), strict=False
            )
        ]
        likely = None if detector.threshold is None else int((scores >= detector.threshold).sum())
        gallery.write_search(as_path(html), detector.terms, where, cards, len(rows), likely, threads)
    return hits


def _keywords(
    where: Path | list[Path], exclude: Sequence[str], ids: Sequence[str], terms: Sequence[str]
) -> list[tuple[list[str], bool]]:
    """Each photo's own keywords, and whether none of them is a term."""
    library = read_library(where, exclude, with_unlisted=True)
    row_of = {image_id: row for row, image_id in enumerate(library.ids)}
    keywords = Keywords(library.tags.take(np.array([row_of[image_id] for image_id in ids], int)))
    return [(keywords.written.words(row), not old) for row, old in enumerate(keywords.holding(terms))]
