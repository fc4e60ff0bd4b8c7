"""What is known of the images that Figures 7 and 8 show."""

import base64
import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tagsvm.data.imageset import StoredImages
from tagsvm.data.official.mirflickr import picture_bytes
from tagsvm.data.pictures.decode import UnreadablePicture, open_picture, to_jpeg, to_upright_rgb
from tagsvm.data.pictures.source import open_pictures
from tagsvm.errors import InputError

SIDE = 200  # pixels
FLICKR_PAGE = "https://www.flickr.com/photo.gne?id={}"

Card = dict[str, Any]  # id, score, tags, relevant (None if unlabelled), link, photo (a JPEG in base 64)


def _thumbnails(source: list[str], ids: list[str], origin: str) -> dict[str, bytes]:
    """A photo that is missing or unreadable is left out, and its tags stand in."""
    found = {}
    if source[0] == "pictures":
        with suppress(InputError), open_pictures(Path(source[1])) as pictures:
            for image in ids:
                with suppress(InputError, UnreadablePicture):
                    found[image] = pictures.thumbnail(image, SIDE)
    elif origin == "official":
        for image, content in picture_bytes(Path(source[1]), ids).items():
            with suppress(OSError), open_picture(io.BytesIO(content)) as picture:
                found[image] = to_jpeg(to_upright_rgb(picture, SIDE), SIDE)
    return found


def describe_rows(
    images: Path,
    dataset: str,
    pictures: list[str] | None,
    rankings: Iterable[tuple[str, str, Iterable[int], Iterable[float]]],
) -> list[dict[str, Any]]:
    """A `label` and `cards` for each ranking, which is a label, a concept, image rows and their scores."""
    with StoredImages(images) as stored:
        # Only NUS-WIDE's ids are Flickr's.
        on_flickr = dataset == "nuswide" and stored.origin == "official"

        def card(concept: str, row: int, score: float) -> Card:
            return {
                "id": stored.ids[row],
                "score": float(score),
                "tags": stored.tags.words(row),
                "relevant": bool(stored.truth(concept)[row]) if stored.is_labelled[row] else None,
                "link": FLICKR_PAGE.format(stored.ids[row]) if on_flickr else None,
                "photo": None,
            }

        gallery: list[dict[str, Any]] = [
            {"label": label, "cards": [card(concept, *one) for one in zip(rows, scores, strict=True)]}
            for label, concept, rows, scores in rankings
        ]
    cards = [one for line in gallery for one in line["cards"]]
    photos = _thumbnails(pictures, [one["id"] for one in cards], stored.origin) if pictures else {}
    for one in cards:
        if photo := photos.get(one["id"]):
            one["photo"] = base64.b64encode(photo).decode()
    return gallery
