"""The images whose tags name a concept: section 3.1's stand-in for the relevant images.

The paper compares Porter stems. The other recipes compare `Keywords`, which keep more words apart.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from tagsvm.method.flags import Flag
from tagsvm.method.text import run_together, term_stems
from tagsvm.method.wordsets import WordSets

MIN_MATCHES = 10
SHORTEST_HEAD = 4  # letters of the noun that ends a compound, as "dogs" ends "hotdogs"

Keys = Callable[[Sequence[str]], list[str]]
"""From terms to the form in which they are compared with tags."""


def named(tags: WordSets, terms: Sequence[str], keys: Keys = term_stems) -> np.ndarray:
    """A mask of the images with the concept's name, its first term, among their tags."""
    return tags.holding(keys(terms[:1]))


def tag_matches(
    tags: WordSets, terms: Sequence[str], keys: Keys = term_stems
) -> tuple[np.ndarray, tuple[Flag, ...]]:
    """A mask of the images tagged with the name or, where that is too rare, with any of the terms."""
    if (matches := named(tags, terms, keys)).sum() >= MIN_MATCHES:
        return matches, ()
    matches = tags.holding(keys(terms))
    return matches, (Flag.ANY_TERM if matches.sum() >= MIN_MATCHES else Flag.FEW_MATCHES,)


def spelling_key(word: str) -> str:
    """What the spellings of a word share. Signs at its end count: C, C# and C++ are three words."""
    word = unicodedata.normalize("NFKC", word)  # Japanese keyboards type full-width letters
    signs = re.search(r"""([-+#*]*)[\s'".)\]]*$""", word)
    return run_together(word.casefold()) + (signs[1] if signs else "") or word


@lru_cache(maxsize=2**16)
def _listed_singular(word: str) -> str | None:
    """The singular of a common English noun, or None for any other word."""
    from lemminflect import getAllLemmas

    lemmas = getAllLemmas(word, "NOUN").get("NOUN", [None])
    # "leaves" is listed under "leave" first.
    return next((one for one in lemmas[1:] if one.endswith("f")), lemmas[0])


class Keywords:
    """Tags as written, merged where they differ only in case, separators or number, or are `synonyms`."""

    def __init__(self, written: WordSets, synonyms: Iterable[Sequence[str]] = ()) -> None:
        self.written = written
        self._synonyms: dict[str, str] = {}
        for group in synonyms:
            # Groups that share a word become one.
            keys = self.keys(group)
            self._synonyms = {word: keys[0] if key in keys else key for word, key in self._synonyms.items()}
            self._synonyms |= dict.fromkeys(keys, keys[0])

    def keys(self, words: Sequence[str]) -> list[str]:
        """The form in which each tag or term is compared."""
        singulars = (self._singular(spelling_key(word)) for word in words)
        return [self._synonyms.get(word, word) for word in singulars]

    @cached_property
    def sets(self) -> WordSets:
        """Each photo's keys."""
        return self.written.rename(lambda _: self._tag_keys)

    @cached_property
    def _tag_keys(self) -> list[str]:
        return self.keys(self.written.vocabulary)

    def holding(self, terms: Sequence[str]) -> np.ndarray:
        """A mask of the photos that have any of the terms."""
        return self.sets.holding(self.keys(terms))

    def spellings(self, terms: Sequence[str]) -> dict[str, int]:
        """The tags as written that match any of the terms, with their numbers of photos, most first."""
        wanted = set(self.keys(terms))
        counts = zip(self.written.vocabulary, self._tag_keys, self.written.counts.tolist(), strict=True)
        return dict(Counter({tag: count for tag, key, count in counts if key in wanted}).most_common())

    def matches(self, terms: Sequence[str]) -> tuple[np.ndarray, tuple[Flag, ...]]:
        """`tag_matches` on the keys."""
        return tag_matches(self.sets, terms, self.keys)

    @cached_property
    def _lower_case(self) -> set[str]:
        return {spelling_key(tag) for tag in self.written.vocabulary if tag.islower()}

    def _singular(self, word: str) -> str:
        if listed := _listed_singular(word):
            return listed
        if not word.endswith("s"):
            return word
        # A word that the dictionary lacks may be a name, such as Andreas or Williams, and then it stays.
        if not word.endswith(("as", "is", "ss", "us")) and {word, word[:-1]} & self._lower_case:
            return word[:-1]
        for start in range(2, len(word) - SHORTEST_HEAD + 1):
            if head := _listed_singular(word[start:]):
                return word[:start] + head
        return word
