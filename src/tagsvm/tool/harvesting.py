"""`tagsvm.harvest`: a collection from Flickr (Figure 6's optional step)."""

import logging
from collections.abc import Iterable

from tagsvm.data.flickr import harvest as flickr
from tagsvm.data.flickr.client import Client
from tagsvm.data.flickr.options import ENDPOINT, PER_WORD, licence_ids
from tagsvm.data.flickr.transport import Patience
from tagsvm.tool.arguments import PathLike, Words, as_path, as_terms, check_count

logger = logging.getLogger(__name__)


def harvest(
    folder: PathLike,
    terms: Words,
    *,
    per_word: int = PER_WORD,
    licences: str | Iterable[str | int] | None = None,
    widen: bool = True,
    endpoint: str = ENDPOINT,
) -> flickr.Harvested:
    """Add Flickr's newest `per_word` photos of each term, and of each word that WordNet relates to them.

    The key comes from FLICKR_API_KEY. Running it again resumes.
    """
    words, allowed = as_terms(terms), licence_ids(licences)
    check_count("The number of photos for each word", per_word)
    Client(endpoint, Patience()).close()  # a missing key is reported before WordNet is downloaded
    if widen:
        from tagsvm.data.lexicon import WordNet
        from tagsvm.tool.lexicons import find_lexicons

        words = WordNet(*find_lexicons("wordnet")).related_words(words)
        logger.info("Searching %d words, for up to %s photos.", len(words), f"{len(words) * per_word:,}")
    return flickr.harvest(words, as_path(folder), per_word=per_word, licences=allowed, endpoint=endpoint)
