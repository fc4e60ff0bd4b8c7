"""The images whose tags name a concept: section 3.1's stand-in for the relevant images."""

from collections.abc import Sequence

import numpy as np

from tagsvm.method.flags import Flag
from tagsvm.method.text import term_stems
from tagsvm.method.wordsets import WordSets

MIN_MATCHES = 10


def named(tags: WordSets, terms: Sequence[str]) -> np.ndarray:
    """A mask of the images with the concept's name, its first term, among their stemmed tags."""
    return tags.holding(term_stems(terms[:1]))


def tag_matches(tags: WordSets, terms: Sequence[str]) -> tuple[np.ndarray, tuple[Flag, ...]]:
    """A mask of the images tagged with the name or, where that is too rare, with any of the terms."""
    if (matches := named(tags, terms)).sum() >= MIN_MATCHES:
        return matches, ()
    matches = tags.holding(term_stems(terms))
    return matches, (Flag.ANY_TERM if matches.sum() >= MIN_MATCHES else Flag.FEW_MATCHES,)
