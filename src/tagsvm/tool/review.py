"""Tables of pairs of a photo and a keyword, as users get them: with ids, and in a gallery.

A table has the columns `row` (the photo's), `keyword` and `probability`.
"""

from bisect import bisect
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from tagsvm.tool import gallery
from tagsvm.tool.arguments import PathLike, as_path
from tagsvm.tool.learning import PAIR_TYPES, Learner

GALLERY_PHOTOS = 2000
PAST_THE_LINE = 6  # photos, to show whether the line is in the right place


def joined(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One table, also of none."""
    empty = pd.DataFrame(columns=list(PAIR_TYPES)).astype(PAIR_TYPES)
    return pd.concat(tables or [empty], ignore_index=True)


def with_ids(table: pd.DataFrame, learner: Learner) -> pd.DataFrame:
    """The table with `id` in place of `row`."""
    ids = pd.Series(learner.photos.ids).take(table["row"]).reset_index(drop=True)
    return table.reset_index(drop=True).assign(id=ids)[["id", "keyword", "probability"]]


def check_gallery(html: PathLike | None, learner: Learner) -> None:
    """Refuse before the features are computed, which may take long."""
    if html is not None:
        gallery.check_possible(as_path(html), learner.photos.folder)


def write_gallery(
    html: PathLike,
    command: Literal["tag", "audit"],
    learner: Learner,
    above: pd.DataFrame,
    below: pd.DataFrame,
) -> None:
    """For each keyword, the pairs `above` its line and those `below`, as far as there is room."""
    photos = learner.photos
    both = joined([above.assign(is_above=True), below.assign(is_above=False)])
    by_keyword = dict(iter(both.groupby("keyword")))
    room = _room(np.array([len(pairs) for pairs in by_keyword.values()]))
    sections = []
    for keyword, pairs in by_keyword.items():
        if len(pairs) > room:  # so that a long review can be done in rounds
            pairs = pairs[~is_decided(pairs)]
        cards = [
            gallery.Card(photos.ids[row], probability, photos.library.tags.words(row))
            for row, probability in zip(pairs["row"][:room], pairs["probability"][:room], strict=True)
        ]
        sections.append(gallery.Section(str(keyword), cards, int(pairs["is_above"].sum())))
    sections.sort(key=lambda section: -(section.above_line or 0))
    gallery.write_page(as_path(html), command, photos.folder, sections, learner.decisions, learner.threads)


def is_decided(pairs: pd.DataFrame) -> pd.Series:
    """Only the user's decisions are certain."""
    return pairs["probability"].isin([0, 1])


def past_the_line(pairs: pd.DataFrame) -> pd.DataFrame:
    """Of one keyword's pairs below the line, in order, those that a gallery shows."""
    return pairs[(np.arange(len(pairs)) < PAST_THE_LINE) | is_decided(pairs)]


def _room(lengths: np.ndarray) -> int:
    """The most photos that any keyword may have, for all of them to fit."""
    limits = range(1, GALLERY_PHOTOS + 1)
    return max(bisect(limits, GALLERY_PHOTOS, key=lambda limit: np.minimum(lengths, limit).sum()), 1)
