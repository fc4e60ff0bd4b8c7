"""A collection's tags, and whether they suffice for a concept."""

import logging
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from tagsvm.data.collection.images import read_images
from tagsvm.data.collection.layout import images_table
from tagsvm.errors import InputError
from tagsvm.method.flags import MEANINGS, Flag
from tagsvm.method.matching import MIN_MATCHES, tag_matches
from tagsvm.method.text import run_together, stem_words
from tagsvm.method.wordsets import WordSets

SUGGESTED_TAGS = 5
COMPARED_TAGS = 20_000  # the most common ones

logger = logging.getLogger(__name__)


class TaggedPhotos:
    """The stemmed `tags` of all photos, and the `pool` of those at `pool_rows`. Labels are not kept."""

    def __init__(self, folder: Path) -> None:
        images = read_images(folder)
        self.folder, self.ids, self._written = folder, images.ids, images.tags
        self.pool_rows = np.flatnonzero(~images.is_test)
        if not len(self.pool_rows):
            raise InputError(f"{folder} has only test rows. In images.csv, set the split of some to train.")
        self.tags = images.tags.rename(stem_words)
        self.pool = self.tags.take(self.pool_rows) if images.is_test.any() else self.tags

    def check_matches(self, terms: list[str], pool: WordSets | None = None) -> int:
        """How many photos of the pool, or of the part of it that could be read, match. Enough must."""
        matches, flags = tag_matches(self.pool if pool is None else pool, terms)
        photos = f"{len(matches):,} {'' if pool is None else 'readable '}train photos"
        wanted = " or ".join(map(repr, terms))
        if Flag.FEW_MATCHES in flags:
            raise InputError(
                f"{self.folder}: {wanted} is a tag of {matches.sum()} of the {photos}, and at least "
                f"{MIN_MATCHES} are needed. {self._advice(terms)}"
            )
        if matches.all():
            raise InputError(f"{self.folder}: all {photos} are tagged {wanted}. Add photos of other things.")
        return int(matches.sum())

    def _advice(self, terms: list[str]) -> str:
        written = self._written.take(self.pool_rows).rename(lambda tags: [tag.lower() for tag in tags])
        common = np.argsort(-written.counts, kind="stable")[:COMPARED_TAGS]
        counts = {written.vocabulary[column]: written.counts[column] for column in common}
        if not counts:
            if images_table(self.folder):
                return "No photo has a tag: fill in the column tags of images.csv."
            return "No photo has a keyword. Give them keywords, or name a folder that holds an images.csv."
        words = dict.fromkeys(word for term in terms for word in (run_together(term), *term.lower().split()))
        near = [tag for word in words for tag in get_close_matches(word, counts, 3, cutoff=0.65)]
        shown = list(dict.fromkeys(near or counts))[:SUGGESTED_TAGS]
        listed = ", ".join(f"{tag!r} ({counts[tag]:,})" for tag in shown)
        return (
            f"{'The nearest tags are' if near else 'No tag is near; the most common are'} {listed}. "
            "Add photos, or more terms with commas between them."
        )


def report(flags: Iterable[Flag]) -> None:
    """Tell the user of each fallback."""
    for flag in dict.fromkeys(flags):
        logger.warning(MEANINGS[flag])
