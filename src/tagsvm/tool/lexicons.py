"""WordNet and Brown for the tool: from NLTK's folders, or else downloaded once to the user's cache."""

import logging
from functools import lru_cache
from pathlib import Path

from tagsvm.data.corpus import read_brown
from tagsvm.data.lexicon import WordNet
from tagsvm.data.official.fetch import fetch
from tagsvm.data.official.inputs import is_present, lexicon_zip_or_folder
from tagsvm.data.pictures.cache import cache_folder
from tagsvm.method.wordsets import WordSets

logger = logging.getLogger(__name__)


def find_lexicons(*names: str) -> list[Path]:
    """The zip file or folder of each of "wordnet" and "brown"."""
    data_dir = cache_folder() / "data"
    if missing := [name for name in names if not is_present(data_dir, name, "tags")]:
        logger.info("Downloading %s to %s.", " and ".join(missing), data_dir)
    for name in names:
        fetch(data_dir, name, "tags")  # which also checks what is already there
    return [lexicon_zip_or_folder(data_dir, name) for name in names]


@lru_cache(maxsize=1)
def _read(wordnet: Path, brown: Path) -> tuple[WordNet, WordSets]:
    return WordNet(wordnet), read_brown(brown)


def read_lexicons() -> tuple[WordNet, WordSets]:
    """WordNet and Brown."""
    return _read(*find_lexicons("wordnet", "brown"))
