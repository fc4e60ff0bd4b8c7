"""A collection's tags, and whether they suffice for a concept."""

import logging
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from tagsvm.data.collection.images import read_images
from tagsvm.data.collection.layout import DEFAULT_FEATURES, images_table
from tagsvm.data.pictures.feature import Feature
from tagsvm.errors import InputError
from tagsvm.method.flags import MEANINGS, Flag
from tagsvm.method.matching import MIN_MATCHES
from tagsvm.method.recipe.interface import Pool, PoolFeature
from tagsvm.method.text import run_together

SUGGESTED_TAGS = 5
COMPARED_TAGS = 20_000  # the most common ones

logger = logging.getLogger(__name__)


class TaggedPhotos:
    """A collection's `ids` and `tags` as written. Its train rows are the pool. Labels are not kept."""

    def __init__(self, folder: Path) -> None:
        images = read_images(folder)
        self.folder = folder
        self.ids = images.ids
        self.tags = images.tags
        self.pool_rows = np.flatnonzero(~images.is_test)
        if not len(self.pool_rows):
            raise InputError(f"{folder} has only test rows. In images.csv, set the split of some to train.")
        self.pool_ids = [self.ids[row] for row in self.pool_rows.tolist()]
        self.pool_tags = self.tags.take(self.pool_rows)

    def pool(self, features: Mapping[str, Feature], seed: int, threads: int) -> Pool:
        """The pool's readable photos, given the features of `pool_ids`."""
        present = np.all([one.present for one in features.values()], axis=0)
        described = {
            name: PoolFeature(one.values, DEFAULT_FEATURES.get(name, "rbf")) for name, one in features.items()
        }
        return Pool(self.pool_tags.take(present), described, np.flatnonzero(present), seed, threads)

    def check_matches(self, terms: list[str], matches: np.ndarray) -> None:
        """Refuse a concept that too few photos match, or all."""
        photos = f"{len(matches):,} {'readable ' * (len(matches) < len(self.pool_rows))}train photos"
        wanted = " or ".join(map(repr, terms))
        if matches.sum() < MIN_MATCHES:
            raise InputError(
                f"{self.folder}: {wanted} is a tag of {matches.sum()} of the {photos}, and at least "
                f"{MIN_MATCHES} are needed. {self._advice(terms)}"
            )
        if matches.all():
            raise InputError(f"{self.folder}: all {photos} are tagged {wanted}. Add photos of other things.")

    def _advice(self, terms: list[str]) -> str:
        written = self.pool_tags.rename(lambda tags: [tag.lower() for tag in tags])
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
