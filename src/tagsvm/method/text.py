"""Cleaning and stemming of tags, terms and corpus tokens (section 4.2)."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from importlib.resources import files

import Stemmer

STOP_WORDS = frozenset(files("tagsvm.method").joinpath("stopwords.txt").read_text("utf-8").split())

# Stop words are marked, not removed: one counts for a concept that has it as a term ("can", "haven"),
# and for no other. No stem starts with a space.
STOP_MARK = " "

_SEPARATORS = re.compile(r"[\s!-/:-@\[-`{-~‐-‧]+")


def _porter(words: list[str]) -> list[str]:
    return Stemmer.Stemmer("porter", 0).stemWords(words)


def run_together(word: str) -> str:
    """A tag as Flickr stores it: lower case, without spaces or punctuation."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFC", word.lower()))


def stem_tokens(tokens: Sequence[str]) -> list[str]:
    """The Porter stem of each token of running text; stop words come back marked."""
    lowered = [token.lower() for token in tokens]
    stems = _porter(lowered)
    return [
        STOP_MARK + word if word in STOP_WORDS else stem for word, stem in zip(lowered, stems, strict=True)
    ]


def stem_words(words: Sequence[str]) -> list[str]:
    """The stem of each tag or term. One of several words is run together: "hot dog" is not a dog."""
    return stem_tokens([word if word.lower() in STOP_WORDS else run_together(word) for word in words])


def is_stop(stem: str) -> bool:
    """Whether this is a marked stop word."""
    return stem.startswith(STOP_MARK)


def term_stems(terms: Iterable[str]) -> list[str]:
    """The sorted stems that stand for these terms. A term that is a stop word also meets its plural."""
    stems = stem_words(list(terms))
    unmarked = _porter([stem.strip() for stem in stems if is_stop(stem)])
    return sorted({*stems, *unmarked} - {""})
