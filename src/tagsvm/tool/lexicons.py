"""WordNet and Brown for the tool: from NLTK's folders, or else downloaded once to the user's cache."""

import logging
from functools import lru_cache
from pathlib import Path

from tagsvm.data.corpus import read_brown
from tagsvm.data.lexicon import WordNet
from tagsvm.data.official.inputs import is_present, lexicon_zip_or_folder
from tagsvm.data.pictures.cache import cache_folder
from tagsvm.errors import InputError
from tagsvm.method.relevance import concept_words
from tagsvm.method.wordsets import WordSets

logger = logging.getLogger(__name__)


def find_lexicons(*names: str) -> list[Path]:
    """The zip file or folder of each of "wordnet" and "brown"."""
    data_dir = cache_folder() / "data"
    if missing := [name for name in names if not is_present(data_dir, name, "tags")]:
        logger.info("Downloading %s to %s.", " and ".join(missing), data_dir)
    from tagsvm.data.official.fetch import fetch

    for name in names:
        fetch(data_dir, name, "tags")  # this also checks what is already there
    return [lexicon_zip_or_folder(data_dir, name) for name in names]


@lru_cache(maxsize=1)
def _read(wordnet: Path, brown: Path) -> tuple[WordNet, WordSets]:
    return WordNet(wordnet), read_brown(brown)


def lexicons_for(terms: list[str]) -> tuple[WordNet, WordSets]:
    """WordNet and Brown, which must hold one of the terms."""
    wordnet, brown = _read(*find_lexicons("wordnet", "brown"))
    if not concept_words(terms, (), brown).words:
        raise InputError(
            f"The Brown corpus holds none of the terms ({', '.join(terms)}), so the paper's recipe cannot "
            "score them. Add a common English word, or use the default recipe."
        )
    return wordnet, brown
