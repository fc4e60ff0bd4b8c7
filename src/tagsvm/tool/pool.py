"""A collection's tags, whether they suffice for a concept, and the pool that a recipe learns from."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np

from tagsvm.data.collection.features import STORED_PREFIX
from tagsvm.data.collection.layout import images_table
from tagsvm.data.collection.library import read_library
from tagsvm.data.decisions import read_decisions
from tagsvm.data.pictures.catalogue import computed_feature
from tagsvm.data.pictures.feature import Feature
from tagsvm.data.pictures.text import text_embedder
from tagsvm.errors import InputError
from tagsvm.method.flags import MEANINGS, Flag
from tagsvm.method.matching import MIN_MATCHES, Keywords, tag_matches
from tagsvm.method.recipe.interface import Pool, PoolFeature
from tagsvm.method.svm.wild import wild_rows
from tagsvm.method.text import run_together, stem_words
from tagsvm.method.wordsets import WordSets
from tagsvm.tool.arguments import PathLike, Words, as_groups, as_list, as_path, as_patterns
from tagsvm.tool.reviewed import with_decisions

NAMED = 5  # tags or photos in one message
COMPARED_TAGS = 20_000  # the most common ones

logger = logging.getLogger(__name__)


class TaggedPhotos:
    """A collection's `ids` and `tags` as written. Its train rows are the pool. Labels are not read.

    If `reviewed`, the saved decisions correct the tags. `decisions` names one more file of them.
    """

    def __init__(
        self,
        folder: Path,
        exclude: Words = (),
        synonyms: Iterable[Words] = (),
        decisions: PathLike | None = None,
        *,
        reviewed: bool = True,
        with_unlisted: bool = False,
    ) -> None:
        self.folder = folder
        self.library = read_library(folder, as_patterns(exclude), with_unlisted)
        self.ids = self.library.ids
        self.pool_rows = np.flatnonzero(~self.library.is_test)
        if not len(self.pool_rows):
            raise InputError(f"{folder} has only test rows. In images.csv, set the split of some to train.")
        self.synonyms = [self.words(group, "synonyms") for group in as_groups(synonyms)]
        self.decisions_file = as_path(decisions) if decisions else None
        self.decisions = read_decisions(folder, self.decisions_file, self.ids) if reviewed else {}
        self.keyworded = np.diff(self.library.tags.matrix.indptr) > 0
        keys = Keywords(self.library.tags, self.synonyms).keys
        self.tags, self.rejected = with_decisions(self.ids, self.library.tags, self.decisions, keys)

    @cached_property
    def pool_ids(self) -> list[str]:
        return [self.ids[row] for row in self.pool_rows.tolist()]

    @cached_property
    def keywords(self) -> Keywords:
        """The pool's tags."""
        return Keywords(self.tags.take(self.pool_rows), self.synonyms)

    @cached_property
    def stems(self) -> WordSets:
        """The pool's tags as the paper's recipe compares them."""
        if self.synonyms:
            raise InputError("The paper's recipe takes no synonyms. Give them as further terms.")
        return self.keywords.written.rename(stem_words)

    def matches(self, terms: list[str], recipe: str) -> tuple[np.ndarray, tuple[Flag, ...]]:
        """The pool's photos that match in the eyes of a recipe, and the fallbacks."""
        return tag_matches(self.stems, terms) if recipe == "paper" else self.keywords.matches(terms)

    def words(self, given: Words, what: str = "terms") -> list[str]:
        """The entries of a list or text. A keyword of the collection, such as "Smith, John", stays whole."""
        return as_list(given, what, "dog,puppy", [tag for tag in self.library.tags.vocabulary if "," in tag])

    def pool(self, features: Mapping[str, Feature], seed: int, threads: int) -> Pool:
        """The pool's usable photos, given the features of `pool_ids`, or else those of all `ids`."""
        count = len(next(iter(features.values())).present)
        rows = self.pool_rows if count == len(self.ids) else np.arange(count)
        usable = usable_photos(features, self.ids if count == len(self.ids) else self.pool_ids)[rows]
        described = {
            name: PoolFeature(
                one.values,
                known.kernel if (known := computed_feature(name)) else "rbf",
                text_embedder(one.kind, threads),
            )
            for name, one in features.items()
        }
        kept = self.pool_rows[usable]
        return Pool(
            self.tags.take(kept),
            described,
            rows[usable],
            seed,
            threads,
            synonyms=self.synonyms,
            rejected=self.rejected.take(kept),
            keyworded=self.keyworded[kept],
        )

    def check_matches(self, terms: list[str], matches: np.ndarray) -> None:
        """Refuse a concept that too few of the pool's photos match, or all."""
        photos = f"{len(matches):,} {'readable ' * (len(matches) < len(self.pool_rows))}train photos"
        wanted = " or ".join(map(repr, terms))
        if matches.sum() < MIN_MATCHES:
            raise InputError(
                f"{self.folder}: {wanted} is a tag of {matches.sum()} of the {photos}, and at least "
                f"{MIN_MATCHES} are needed. {self.advice(terms)}"
            )
        if matches.all():
            raise InputError(f"{self.folder}: all {photos} are tagged {wanted}. Add photos of other things.")

    def check_flags(self, terms: list[str], flags: Sequence[Flag]) -> None:
        """Refuse a concept that cannot be trained although enough photos match."""
        refusals = {
            Flag.NO_TERM_IN_CORPUS: f"the Brown corpus holds none of the terms ({', '.join(terms)}), so the "
            "paper's recipe cannot score them. Add a common English word, or use the default recipe.",
            Flag.NO_CONTRAST: "all train photos get the same score. Try other terms or another recipe.",
            Flag.ONE_CLASS: "the training set holds one class only. Choose a larger N, or another selection.",
        }
        for flag, refusal in refusals.items():
            if flag in flags:
                raise InputError(f"{self.folder}: {refusal}")

    def advice(self, terms: list[str]) -> str:
        """What to do about terms that are too rare."""
        written = self.keywords.written.rename(lambda tags: [tag.lower() for tag in tags])
        common = np.argsort(-written.counts, kind="stable")[:COMPARED_TAGS]
        counts = {written.vocabulary[column]: int(written.counts[column]) for column in common}
        if not counts:
            if images_table(self.folder):
                return "No photo has a tag: fill in the column tags of images.csv."
            return "No photo has a keyword. Give them keywords, or name a folder that holds an images.csv."
        words = dict.fromkeys(word for term in terms for word in (run_together(term), *term.lower().split()))
        near = [tag for word in words for tag in get_close_matches(word, counts, 3, cutoff=0.65)]
        shown = {tag: counts[tag] for tag in list(dict.fromkeys(near or counts))[:NAMED]}
        return (
            f"{'The nearest tags are' if near else 'No tag is near; the most common are'} {listed(shown)}. "
            "Add photos, or more terms with commas between them."
        )


def listed(counts: Mapping[str, int]) -> str:
    """Tags and their numbers of photos, for a message."""
    return ", ".join(f"{tag!r} ({count:,})" for tag, count in counts.items())


def usable_photos(features: Mapping[str, Feature], ids: Sequence[str]) -> np.ndarray:
    """A mask of the photos that have every feature. Those with wild stored values are named and left out."""
    usable = np.all([one.present for one in features.values()], axis=0)
    for name, one in features.items():
        if one.kind.startswith(STORED_PREFIX) and len(wild := wild_rows(one.values, np.flatnonzero(usable))):
            usable[wild] = False
            more = f" and {len(wild) - 4 * NAMED:,} more" * (len(wild) > 4 * NAMED)
            logger.warning(
                "Left out %s%s: their values of the feature '%s' lie far from all others, as fill values do.",
                ", ".join(ids[row] for row in wild[: 4 * NAMED].tolist()),
                more,
                name,
            )
    return usable


def report_matches(keywords: Keywords, terms: list[str], flags: Sequence[Flag]) -> None:
    """Tell the user which tags count as the concept."""
    if tags := keywords.spellings(terms if flags else terms[:1]):
        logger.info("Tags that match: %s.", listed(tags))


def report(flags: Iterable[Flag]) -> None:
    """Tell the user of each fallback."""
    for flag in dict.fromkeys(flags):
        logger.warning(MEANINGS[flag])
