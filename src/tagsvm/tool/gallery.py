"""A search's best photos as one HTML file that needs no other."""

import base64
import logging
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np

from tagsvm.data.collection.layout import has_pictures
from tagsvm.data.files import write_text
from tagsvm.data.pictures.source import open_pictures
from tagsvm.errors import InputError
from tagsvm.method.svm.threads import run_all
from tagsvm.tool.arguments import check_output

THUMBNAIL_SIDE = 256
MAX_PHOTOS = 5000  # about 100 MB
MARK = b'<meta name="generator" content="tagsvm search">'

logger = logging.getLogger(__name__)


def check_possible(path: Path, folder: Path, count: int) -> None:
    """Refuse before the search, which may take long."""
    check_output(path, "gallery", _is_gallery)
    if not has_pictures(folder):
        raise InputError(f"{folder} holds no pictures for a gallery. Add them, or leave out --html.")
    if count > MAX_PHOTOS:
        raise InputError(f"A gallery holds at most {MAX_PHOTOS:,} photos, not {count:,}. Lower --top.")


def _is_gallery(path: Path) -> bool:
    with path.open("rb") as file:
        return MARK in file.read(1024)


def write(
    path: Path,
    terms: Sequence[str],
    folder: Path,
    ids: Sequence[str],
    scores: np.ndarray,
    searched: int,
    threads: int,
) -> None:
    """`ids` and `scores` are those of the photos to show, out of the number `searched`."""
    with open_pictures(folder) as pictures:

        def thumbnail(image_id: str) -> str:
            try:
                return base64.b64encode(pictures.thumbnail(image_id, THUMBNAIL_SIDE)).decode()
            except InputError as error:  # a photo with stored features has a score all the same
                logger.warning("%s The gallery shows it blank.", error)
                return ""

        photos = list(zip(ids, scores.tolist(), run_all(thumbnail, ids, threads), strict=True))
    template = jinja2.Template(
        files("tagsvm.tool").joinpath("gallery.html").read_text("utf-8"), autoescape=True
    )
    write_text(path, template.render(terms=terms, photos=photos, searched=searched))
