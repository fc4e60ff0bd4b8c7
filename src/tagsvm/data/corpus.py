"""Corpora for word similarity: Brown, or a user's text file."""

import re
import unicodedata
import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tagsvm.errors import InputError
from tagsvm.method.text import stem_tokens
from tagsvm.method.wordsets import WordSets

BROWN_DOCUMENTS = 500
_BROWN_BREAKS = {"document": r"\Z", "paragraph": r"\n\s*\n", "sentence": r"\n"}


def _brown_documents(location: Path) -> list[str]:
    folder = location if location.is_dir() else zipfile.Path(location, "brown/")
    members = {member.name: member for member in folder.iterdir() if re.fullmatch(r"c[a-r]\d\d", member.name)}
    if len(members) != BROWN_DOCUMENTS:
        raise InputError(f"{location} holds {len(members)} of Brown's {BROWN_DOCUMENTS} texts. Replace it.")
    return [members[name].read_text(encoding="ascii") for name in sorted(members)]


def brown_tokens(location: Path, unit: str = "document") -> Iterator[list[str]]:
    """The tokens of each document, paragraph or sentence of NLTK's brown.zip, or of its folder."""
    for document in _brown_documents(location):
        for text in re.split(_BROWN_BREAKS[unit], document):
            if tokens := text.split():
                yield [token.rpartition("/")[0] for token in tokens]


def read_brown(location: Path, unit: str = "document") -> WordSets:
    """Brown's stems, one set a document, paragraph or sentence."""
    return WordSets.from_lists(brown_tokens(location, unit)).rename(stem_tokens)


@cache
def _token_pattern() -> re.Pattern[str]:
    """Python takes no combining mark for a letter, and would cut a Hindi word at each vowel sign."""
    marks = "".join(one for one in map(chr, range(2**16)) if unicodedata.category(one).startswith("M"))
    word = rf"\w[\w{marks}]*"
    return re.compile(f"{word}(?:'{word})?")


def _tokens(line: str) -> list[str]:
    """Accents are composed, as in tags, and a word processor's apostrophe is a plain one."""
    plain = unicodedata.normalize("NFC", line).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return _token_pattern().findall(plain)


def read_text_corpus(path: Path) -> WordSets:
    """The stems of a UTF-8 file with one text a line."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            texts = WordSets.from_lists(_tokens(line) for line in lines if line.strip())
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error.reason}). Save it as UTF-8.") from error
    if len(texts) < 2:
        raise InputError(f"{path} holds {len(texts)} text. A corpus needs many: put one text on each line.")
    return texts.rename(stem_tokens)
