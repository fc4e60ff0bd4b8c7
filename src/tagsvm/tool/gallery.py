"""Photos to review, as one HTML file that needs no other."""

import base64
import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import jinja2

from tagsvm.data import decisions
from tagsvm.data.collection.layout import has_pictures
from tagsvm.data.files import write_text
from tagsvm.data.pictures.source import open_pictures
from tagsvm.errors import InputError
from tagsvm.method.svm.threads import run_all
from tagsvm.tool.arguments import check_output

THUMBNAIL_SIDE = 320
MAX_PHOTOS = 5000  # about 130 MB
MARK = b'<meta name="generator" content="tagsvm '

Photos = Path | list[Path]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Card:
    """A photo, its score or probability, and its own keywords. `is_new` if the one in question is not."""

    id: str
    value: float
    keywords: Sequence[str] = ()
    is_new: bool = True


@dataclass(frozen=True)
class Section:
    """A keyword's cards. If it has a line, `above_line` of its photos, shown or not, come before it."""

    keyword: str
    cards: Sequence[Card]
    above_line: int | None


@dataclass(frozen=True)
class _Picture:
    thumbnail: str  # a JPEG in base 64; empty if the picture cannot be read
    original: str  # its address; empty in a zip file


def check_possible(path: Path, photos: Photos, count: int = 0) -> None:
    """Refuse before the features are computed, which may take long."""
    check_output(path, "gallery", _is_gallery)
    if isinstance(photos, Path) and not has_pictures(photos):
        raise InputError(f"{photos} holds no pictures for a gallery. Add them, or leave out --html.")
    if count > MAX_PHOTOS:
        raise InputError(f"A gallery holds at most {MAX_PHOTOS:,} photos, not {count:,}. Lower --top.")


def _is_gallery(path: Path) -> bool:
    with path.open("rb") as file:
        return MARK in file.read(1024)


def write_search(
    path: Path,
    terms: Sequence[str],
    photos: Photos,
    cards: Sequence[Card],
    searched: int,
    likely: int | None,
    threads: int,
) -> None:
    """The best `cards` of the photos `searched`, of which `likely` pass the detector's threshold."""
    decided = decisions.read_decisions(_root(photos), ids=[card.id for card in cards])
    sections = [Section(terms[0], cards, likely)]
    write_page(path, "search", photos, sections, decided, threads, terms=terms, searched=searched)


def write_page(
    path: Path,
    command: Literal["search", "tag", "audit"],
    photos: Photos,
    sections: Sequence[Section],
    decided: decisions.Decisions,
    threads: int,
    **facts: object,
) -> None:
    """The page starts from what was `decided` earlier. `facts` are for the command's own template."""
    ids = list({card.id for section in sections for card in section.cards})
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tagsvm.tool"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["commas"] = "{:,}".format
    page = templates.get_template(f"{command}.html").render(
        command=command,
        sections=sections,
        pictures=_pictures(photos, ids, threads),
        decided=decided,
        saving={
            "library": str(_root(photos).resolve()),
            "stem": decisions.FILE_STEM,
            "header": decisions.HEADER,
        },
        token=secrets.token_hex(16),
        **facts,
    )
    write_text(path, page)


def _root(photos: Photos) -> Path:
    """The folder from which the ids start."""
    return photos if isinstance(photos, Path) else Path()


def _pictures(photos: Photos, ids: Sequence[str], threads: int) -> dict[str, _Picture]:
    with open_pictures(photos) as pictures:

        def picture(image_id: str) -> _Picture:
            try:
                thumbnail = base64.b64encode(pictures.thumbnail(image_id, THUMBNAIL_SIDE)).decode()
            except InputError as error:  # a photo with stored features has a score all the same
                logger.warning("%s The gallery shows it blank.", error)
                return _Picture("", "")
            original = pictures.path(pictures.locate([image_id])[0])
            return _Picture(thumbnail, original.as_uri() if original else "")

        return dict(zip(ids, run_all(picture, ids, threads), strict=True))
