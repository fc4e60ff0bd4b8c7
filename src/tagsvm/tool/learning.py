"""Learning all of a library's keywords: what `keywords`, `tag` and `audit` share."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict

import numpy as np
import pandas as pd

from tagsvm.data.collection.layout import stored_features
from tagsvm.data.decisions import Decisions
from tagsvm.errors import InputError, suggest
from tagsvm.method.matching import Keywords
from tagsvm.method.recipe.interface import Quality
from tagsvm.method.recipe.refined import learn
from tagsvm.method.tagging import MIN_PHOTOS, fit_curves, is_learnable
from tagsvm.method.wordsets import WordSets
from tagsvm.tool.arguments import PathLike, Words, as_path, check_count, thread_count
from tagsvm.tool.features import training_features
from tagsvm.tool.pool import TaggedPhotos, usable_photos

PAIR_TYPES = {"row": int, "keyword": str, "probability": float}
SCORES_AT_A_TIME = 10**8  # photos times keywords, which bounds the memory
# One year's holidays can look alike, but that does not date another photo.
DATE = re.compile(r"(1[89]|20)\d\d(s|([-/. ]\d\d?){0,2})")

logger = logging.getLogger(__name__)


class Options(TypedDict, total=False):
    """As for `tagsvm.train`."""

    features: Words | None
    from_pictures: bool
    exclude: Words
    synonyms: Iterable[Words]
    decisions: PathLike | None
    seed: int
    threads: int | None


@dataclass(frozen=True)
class LearntKeyword:
    """The arrays have an entry for each photo of the library."""

    name: str
    quality: Quality
    learnable: bool
    has_keyword: np.ndarray
    probability: np.ndarray
    """That the photo shows it, given its pixels and its tags. NaN if the picture cannot be read."""

    def pairs(self, mask: np.ndarray) -> pd.DataFrame:
        """The `row`, `keyword` and `probability` of these photos, as far as they can be read."""
        rows = np.flatnonzero(mask & ~np.isnan(self.probability))
        return pd.DataFrame({"row": rows, "keyword": self.name, "probability": self.probability[rows]})


class Learner:
    """A library whose keywords are read at once, and learnt on demand."""

    def __init__(
        self,
        library: PathLike,
        *,
        features: Words | None = None,
        from_pictures: bool = False,
        exclude: Words = (),
        synonyms: Iterable[Words] = (),
        decisions: PathLike | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        check_count("The seed", seed, least=0)
        self.threads = thread_count(threads)
        folder = as_path(library)
        # A photo that images.csv lacks has no stored features either.
        with_unlisted = from_pictures or not stored_features(folder)
        self.photos = TaggedPhotos(folder, exclude, synonyms, decisions, with_unlisted=with_unlisted)
        self._features = features
        self._from_pictures = from_pictures
        self._seed = seed
        self.keywords = Keywords(self.photos.tags, self.photos.synonyms)

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """For each keyword's name, the tags that stand for it. A synonym's first word, or else the most
        common spelling, is the name."""
        tags = self.keywords.written
        common = [tags.vocabulary[column] for column in np.argsort(-tags.counts, kind="stable")]
        by_key = defaultdict(list)
        for key, tag in zip(self.keywords.keys(common), common, strict=True):
            by_key[key].append(tag)
        first_words = [group[0] for group in reversed(self.photos.synonyms)]
        declared = dict(zip(self.keywords.keys(first_words), first_words, strict=True))
        return {declared.get(key, spelt[0]): spelt for key, spelt in by_key.items()}

    @cached_property
    def _names(self) -> dict[str, str]:
        return dict(zip(self.keywords.keys(list(self.spellings)), self.spellings, strict=True))

    def name(self, word: str) -> str:
        """The name of the keyword that a word stands for, or the word itself if the library lacks it."""
        return self._names.get(self.keywords.keys([word])[0], word)

    @cached_property
    def decisions(self) -> Decisions:
        """The user's decisions, under the keywords' names."""
        return {(image_id, self.name(word)): one for (image_id, word), one in self.photos.decisions.items()}

    def has_keyword(self, name: str) -> np.ndarray:
        """A mask of the photos that have a keyword in the library itself, whatever the user decided."""
        return self._own_keys.holding(self.keywords.keys([name]))

    @cached_property
    def _own_keys(self) -> WordSets:
        return self.photos.library.tags.rename(self.keywords.keys)

    @cached_property
    def decided_rows(self) -> dict[str, dict[int, bool]]:
        """For each keyword's name, whether the user accepted it for the photo in a row."""
        rows = {image_id: row for row, image_id in enumerate(self.photos.ids)}
        decided: dict[str, dict[int, bool]] = defaultdict(dict)
        for (image_id, name), accepted in self.decisions.items():
            if image_id in rows:
                decided[name][rows[image_id]] = accepted
        return dict(decided)

    def accepted(self, names: Iterable[str]) -> pd.DataFrame:
        """The `row`, `keyword` and `probability` where a photo lacks one of these, and it was accepted."""
        pairs = []
        for name in sorted(self.decided_rows.keys() & names):
            has_keyword = self.has_keyword(name)
            decided = sorted(self.decided_rows[name].items())
            pairs += [(row, name, 1.0) for row, accepted in decided if accepted and not has_keyword[row]]
        return pd.DataFrame(pairs, columns=list(PAIR_TYPES)).astype(PAIR_TYPES)

    def written_as(self, name: str) -> list[str]:
        """The spellings in which a keyword may have been written to sidecars."""
        written = (word for word, its_name in self._written_names.items() if its_name == name)
        return [name, *self.spellings.get(name, ()), *written]

    @cached_property
    def _written_names(self) -> dict[str, str]:
        return {word: self.name(word) for word in self.photos.library.written.vocabulary}

    def frequent(self) -> list[str]:
        """The keywords that enough train photos have."""
        train = self.keywords.sets.take(self.photos.pool_rows)
        counts = zip(train.vocabulary, train.counts, strict=True)
        return [self._names[key] for key, count in counts if count >= MIN_PHOTOS]

    def named(self, words: Words) -> list[str]:
        """The names of the keywords that a user asks for."""
        return [self.name(word) for word in self.photos.words(words, "keywords")]

    def choose(self, words: Words | None) -> list[str]:
        """The keywords to learn: those named, or else all the frequent ones."""
        frequent = self.frequent()
        names = frequent if words is None else self.named(words)
        for name in set(names).difference(frequent):
            logger.warning(
                "'%s' is left out, as fewer than %d train photos have it. %s",
                name,
                MIN_PHOTOS,
                suggest(name, frequent) if name not in self.spellings else "Add it to more.",
            )
        if not (chosen := sorted(set(names).intersection(frequent))):
            raise InputError(
                f"{self.photos.folder}: there is nothing to learn from. A keyword must be on {MIN_PHOTOS} "
                "train photos or more. To find the first ones by name alone, use tagsvm train and search."
            )
        return chosen

    def learn(self, names: list[str]) -> Iterator[LearntKeyword]:
        """Each keyword in turn. No photo's score owes anything to its own tags, or to those of its burst."""
        photos = self.photos
        features = training_features(
            photos.folder, self._features, self._from_pictures, photos.ids, self.threads
        )
        pool = photos.pool(features, self._seed, self.threads)
        others = np.flatnonzero(usable_photos(features, photos.ids) & photos.library.is_test)
        other_features = {name: one.values[others] for name, one in features.items()}

        batch_size = max(SCORES_AT_A_TIME // len(photos.ids), 1)
        for start in range(0, len(names), batch_size):
            batch = names[start : start + batch_size]
            learnt = learn(pool, {name: [name] for name in batch})
            assert learnt.trained.quality is not None
            other_scores = learnt.trained.scores(other_features, self.threads)
            for index, (name, quality) in enumerate(zip(batch, learnt.trained.quality, strict=True)):
                scores = np.full(len(photos.ids), np.nan)
                scores[pool.rows] = learnt.held_out[index]
                scores[others] = other_scores[index]
                has_keyword = self.has_keyword(name)
                curves = fit_curves(
                    learnt.held_out[index], learnt.matches[index], learnt.known[index], quality
                )
                probability = curves.probabilities(scores, has_keyword, photos.keyworded)
                for row, accepted in self.decided_rows.get(name, {}).items():
                    probability[row] = accepted
                learnable = is_learnable(quality) and not DATE.fullmatch(name)
                yield LearntKeyword(name, quality, learnable, has_keyword, probability)
