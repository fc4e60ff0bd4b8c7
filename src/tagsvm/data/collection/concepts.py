"""concepts.yaml: each concept's terms."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from tagsvm.data.yamlfile import read_mapping
from tagsvm.errors import InputError

EXAMPLE = "'dog: [dog, puppy]'"
# Cells of the column `labels` that name no concept.
NONE_OF_THEM = ("none", "-")
NOT_LABELLED = ("na", "n/a", "#n/a", "<na>", "nan", "null", "?")  # as R, pandas and spreadsheets fill a gap


def read_concepts(path: Path) -> dict[str, list[str]]:
    """Each concept's terms, in the file's order. The first term is the name that tags are matched with."""
    concepts: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for key, value in read_mapping(path, as_text=True).items():
        concept = _tidy(key)
        if not concept:
            raise InputError(f"{path}: a concept has no name. Write it like {EXAMPLE}.")
        if earlier := spellings.get(concept.casefold()):
            raise InputError(f"{path}: '{earlier}' and '{concept}' are the same concept. Keep one.")
        spellings[concept.casefold()] = concept
        entries = value if isinstance(value, list) else [value]
        if not all(isinstance(entry, str) for entry in entries):
            raise InputError(f"{path}: the terms of '{concept}' must be a list of words, like {EXAMPLE}.")
        terms = (_tidy(term) for entry in entries for term in re.split("[,;]", entry))
        concepts[concept] = list(dict.fromkeys(filter(None, terms)))
        if not concepts[concept]:
            raise InputError(f"{path}: '{concept}' has no terms. Write at least '{concept}: [{concept}]'.")
    if not concepts:
        raise InputError(f"{path} names no concept. Add a line like {EXAMPLE}.")
    return concepts


def concept_names(folder: Path) -> list[str]:
    """The sorted names in a collection's concepts.yaml, if it has one. Their terms play no part."""
    path = folder / "concepts.yaml"
    return sorted(map(_tidy, read_mapping(path, as_text=True))) if path.is_file() else []


def label_phrases(names: Iterable[str]) -> list[str]:
    """The names that change how labels are read: any that is not one plain word, and its look-alikes."""
    words = {name: re.findall(r"[^\W_]+", name.casefold()) for name in names}
    phrases = {name for name in words if not name.isalnum() or name.casefold() in NONE_OF_THEM + NOT_LABELLED}
    alike = {word for name in phrases for word in (*words[name], "".join(words[name]))}
    return sorted(name for name in words if name in phrases or name.casefold() in alike)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
