"""A collection's photos and their tags, from images.csv or from the photos' own keywords."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tagsvm.data.collection.layout import has_pictures, images_table
from tagsvm.data.collection.rows import Row, read_table
from tagsvm.data.pictures.fields import Keyword
from tagsvm.data.pictures.listing import Exclusion, Skipped, is_picture
from tagsvm.errors import InputError
from tagsvm.method.wordsets import WordSets

if TYPE_CHECKING:
    from tagsvm.data.pictures.photos import Pictures


@dataclass(frozen=True)
class Library:
    """Photos, in row order."""

    ids: list[str]
    tags: WordSets  # the user's own, as written; each level of a nested keyword is one
    is_test: np.ndarray
    written: WordSets  # the keywords that tagsvm put in sidecars
    hierarchy: dict[str, Keyword]  # where a tag is usually nested: "dog" -> ("Pets", "dog")
    skipped: list[Skipped]


class _Contents(NamedTuple):
    rows: list[Row]  # of images.csv
    pictures: "Pictures | None"  # None where they are not needed
    names: dict[str, str]  # by id, the pictures that have no row


def read_library(
    photos: Path | Sequence[Path], exclude: Sequence[str] = (), with_unlisted: bool = False
) -> Library:
    """A collection, a plain folder, a zip file or a list of paths.

    `with_unlisted` adds the pictures that have no row in images.csv, as test rows.
    """
    with _open(photos, exclude, with_unlisted) as (rows, pictures, names):
        own, suggested = _read_keywords(pictures, list(names.values())) if pictures and names else ([], [])
    tags = [row.tags for row in rows] + [
        [level for keyword in keywords for level in keyword] for keywords in own
    ]
    written: list[list[str]] = [[] for _ in rows]
    written += [[keyword[-1] for keyword in keywords] for keywords in suggested]
    return Library(
        ids=[row.id for row in rows] + list(names),
        tags=WordSets.from_lists(tags),
        is_test=np.array([row.is_test for row in rows] + [bool(rows)] * len(names)),
        written=WordSets.from_lists(written),
        hierarchy=_usual_hierarchy(own),
        skipped=sorted(set(pictures.skipped)) if pictures else [],
    )


def photo_ids(
    photos: Path | Sequence[Path], exclude: Sequence[str] = (), with_unlisted: bool = True
) -> list[str]:
    """The ids of `read_library`, without reading any keywords."""
    with _open(photos, exclude, with_unlisted) as contents:
        return [row.id for row in contents.rows] + list(contents.names)


@contextmanager
def _open(photos: Path | Sequence[Path], exclude: Sequence[str], with_unlisted: bool) -> Iterator[_Contents]:
    table = images_table(photos) if isinstance(photos, Path) else None
    rows = list(read_table(table)) if table else []
    if table and not ((exclude or with_unlisted) and has_pictures(table.parent)):
        exclusion = Exclusion(table.parent, exclude)
        yield _Contents(
            _check_left(table, [row for row in rows if not exclusion.matches(row.id)], exclusion), None, {}
        )
        return
    from tagsvm.data.pictures.source import open_pictures

    with open_pictures(photos, () if table else exclude) as pictures:
        if table:
            yield _join(table, rows, pictures, Exclusion(pictures.root, exclude), with_unlisted)
        else:
            yield _Contents([], pictures, {name: name for name in pictures.picture_names})


def _join(
    table: Path, rows: list[Row], pictures: "Pictures", exclusion: Exclusion, with_unlisted: bool
) -> _Contents:
    files = {row.id: pictures.candidates(row.id) for row in rows}
    excluded = set(filter(exclusion.matches, pictures.picture_names))
    pictures.skipped += [Skipped(name, "it is excluded") for name in excluded]
    kept = [row for row in rows if not exclusion.matches(row.id) and excluded.isdisjoint(files[row.id])]
    taken = excluded.union(*files.values())
    unlisted = [name for name in pictures.picture_names if name not in taken] if with_unlisted else []
    # Their ids are spelt as the table spells its own.
    names = {name if is_picture(rows[0].id) else pictures.short_id(name): name for name in unlisted}
    return _Contents(_check_left(table, kept, exclusion), pictures, names)


def _check_left(table: Path, rows: list[Row], exclusion: Exclusion) -> list[Row]:
    if not rows:
        raise InputError(f"{table}: every row is excluded. Check the patterns.")
    exclusion.report_unused()
    return rows


def _read_keywords(pictures: "Pictures", names: list[str]) -> tuple[list[list[Keyword]], list[list[Keyword]]]:
    """Each photo's own keywords, and those that tagsvm wrote."""
    from tqdm import tqdm

    from tagsvm.data.pictures.keywords import read_keywords

    progress = tqdm(names, desc="Keywords", unit=" photos", delay=1, disable=None)
    found = [read_keywords(pictures, name) for name in progress]
    return [one.own for one in found], [one.suggested for one in found]


def _usual_hierarchy(photos: list[list[Keyword]]) -> dict[str, Keyword]:
    places: defaultdict[str, Counter[Keyword]] = defaultdict(Counter)
    for keywords in photos:
        nested = [keyword[:depth] for keyword in keywords for depth in range(2, len(keyword) + 1)]
        # The flat fields repeat each level of a nested keyword, which is no vote for the top level.
        repeated = {keyword[-1] for keyword in nested}
        flat = [keyword[:1] for keyword in keywords if keyword[0] not in repeated]
        for keyword in dict.fromkeys(nested + flat):
            places[keyword[-1]][keyword] += 1
    usual = (counts.most_common(1)[0][0] for counts in places.values())
    return {keyword[-1]: keyword for keyword in usual if len(keyword) > 1}
