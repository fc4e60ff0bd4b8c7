"""What is known of the images that Figures 7 and 8 show."""

import base64
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from tagsvm.data.official.readers import find_pictures
from tagsvm.data.pictures.decode import UnreadablePicture
from tagsvm.data.pictures.source import open_pictures
from tagsvm.errors import InputError
from tagsvm.method.text import stem_words
from tagsvm.report.figures.examples import Examples, Pictures

SIDE = 200  # pixels
FLICKR_PAGE = "https://www.flickr.com/photo.gne?id={}"

_opened = cache(open_pictures)  # for both figures, since listing a large collection takes seconds

# id, score, tags, matching (how many of the first tags are words of the concept), relevant (None if
# unlabelled), link, photo (a JPEG in base 64)
Card = dict[str, Any]


class Ranking(NamedTuple):
    label: str
    concept: str
    rows: Iterable[int]
    scores: Iterable[float]


def _thumbnails(place: Path, names: Mapping[str, str | None]) -> dict[str, bytes]:
    """By id. A photo that is missing or unreadable is left out, and its tags stand in."""
    found = {}
    with suppress(InputError):
        pictures = _opened(place)
        for image, name in names.items():
            with suppress(InputError, UnreadablePicture):
                if name:
                    found[image] = pictures.thumbnail(name, SIDE)
    return found


def from_collection(folder: Path) -> Pictures:
    return lambda ids: _thumbnails(folder, {image: image for image in ids})


def from_official(data_dir: Path, dataset: str) -> Pictures:
    def thumbnails(ids: list[str]) -> dict[str, bytes]:
        try:
            place, names = find_pictures(data_dir, dataset, ids)
        except InputError:  # the pictures are optional
            return {}
        return _thumbnails(place, dict(zip(ids, names, strict=True)))

    return thumbnails


def _by_relevance(tags: list[str], record: dict[str, Any]) -> tuple[list[str], int]:
    """The tags, led by the concept's name and then its other words; and how many those are."""
    name = stem_words([record["concept"]])[0].strip()
    words = {name, *record["words"].split(", ")}
    stems = {tag: stem.strip() for tag, stem in zip(tags, stem_words(tags), strict=True)}
    ordered = sorted(stems, key=lambda tag: (stems[tag] != name, stems[tag] not in words))
    return ordered, sum(stem in words for stem in stems.values())


def describe(examples: Examples, rankings: Iterable[Ranking]) -> list[dict[str, Any]]:
    """A `label` and `cards` for each ranking."""
    # Only NUS-WIDE's ids are Flickr's.
    on_flickr = examples.dataset == "nuswide" and examples.origin == "official"
    stored = examples.stored

    def card(concept: str, row: int, score: float) -> Card:
        tags, matching = _by_relevance(stored.tags.words(row), examples.entries[concept]["records"][0])
        return {
            "id": stored.ids[row],
            "score": float(score),
            "tags": tags,
            "matching": matching,
            "relevant": bool(stored.truth(concept)[row]) if stored.is_labelled[row] else None,
            "link": FLICKR_PAGE.format(stored.ids[row]) if on_flickr else None,
            "photo": None,
        }

    gallery: list[dict[str, Any]] = [
        {"label": label, "cards": [card(concept, *one) for one in zip(rows, scores, strict=True)]}
        for label, concept, rows, scores in rankings
    ]
    cards = [one for line in gallery for one in line["cards"]]
    photos = examples.pictures([one["id"] for one in cards]) if examples.pictures else {}
    for one in cards:
        if photo := photos.get(one["id"]):
            one["photo"] = base64.b64encode(photo).decode()
    return gallery
