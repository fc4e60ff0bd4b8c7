"""WordNet and Brown for the tool: from NLTK's folders, or else downloaded once to the user's cache."""

import logging
from pathlib import Path

from tagsvm.data.official.inputs import is_present, lexicon_zip_or_folder
from tagsvm.data.pictures.cache import cache_folder
from tagsvm.study.settings import Downloads

logger = logging.getLogger(__name__)


def find_lexicons(*names: str) -> list[Path]:
    """The zip file or folder of each of "wordnet" and "brown"."""
    data_dir = cache_folder() / "data"
    if missing := [name for name in names if not is_present(data_dir, name, "tags")]:
        logger.info("Downloading %s to %s.", " and ".join(missing), data_dir)
    from tagsvm.data.official.fetch import settle

    # This also checks what is already there.
    settle(data_dir, [(name, "tags") for name in names], [], **Downloads().model_dump())
    return [lexicon_zip_or_folder(data_dir, name) for name in names]
