"""A long-tailed vocabulary of tags: real words at its head, names and nonsense in its tail."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from tagsvm.data.generate.tags import EVERYDAY_TAGS
from tagsvm.method.text import is_stop, stem_words

SYLLABLES = ["".join(pair) for pair in product("bcdfghklmnprstvz", "aeiou")]
ENDINGS = ["", "", "", "s", "ing", "ed", "photo", "city", "2008", "é", "写真"]


def draw_vocabulary(
    rng: np.random.Generator, size: int, words: Sequence[str], terms: Iterable[str]
) -> list[str]:
    """`size` tags, commonest first, none with a term's stem. `words` are real ones, commonest first."""
    content = [word for word, stem in zip(words, stem_words(words), strict=True) if not is_stop(stem)]
    # What is common in prose is only loosely so in tags, and half of the common tags are not prose.
    ranks = np.concatenate(
        [
            np.arange(len(EVERYDAY_TAGS)) * 2.0,
            (np.arange(len(content)) + 200) * rng.lognormal(0, 1.5, len(content)),
            np.arange(size * 2) + 50.0,
        ]
    )
    parts = zip(
        *rng.choice(SYLLABLES, (3, size * 2)).tolist(), rng.choice(ENDINGS, size * 2).tolist(), strict=True
    )
    candidates = [*EVERYDAY_TAGS, *content, *map("".join, parts)]
    ranked = list(dict.fromkeys(candidates[index] for index in np.argsort(ranks, kind="stable")))
    taken = set(stem_words(list(terms)))
    return [word for word, stem in zip(ranked, stem_words(ranked), strict=True) if stem not in taken][:size]
