"""WordNet: a concept's synonyms (section 3.2), and its wider relations for harvesting (section 3.3)."""

import warnings
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import Synset, WordNetCorpusReader

_RELATIONS = (
    *("hypernyms", "hyponyms", "also_sees", "similar_tos", "attributes", "entailments", "causes"),
    *(f"{kind}_{side}" for kind in ("member", "part", "substance") for side in ("holonyms", "meronyms")),
)


class _Index:
    """Each lemma's synsets by part of speech, looked up in the sorted lines of WordNet's index files."""

    def __init__(self, files: list[list[bytes]]) -> None:
        self._files = files

    def __contains__(self, lemma: str) -> bool:
        return bool(self[lemma])

    def __getitem__(self, lemma: str) -> dict[str, list[int]]:
        start, offsets = f"{lemma} ".encode(), {}
        for lines in self._files:
            if (at := bisect_left(lines, start)) < len(lines) and lines[at].startswith(start):
                _, part_of_speech, count, *rest = lines[at].decode().split()
                offsets[part_of_speech] = [int(offset) for offset in rest[-int(count) :]]
        # Satellite adjectives are indexed among the others.
        return offsets | {"s": offsets["a"]} if "a" in offsets else offsets


class WordNet(WordNetCorpusReader):
    """English WordNet from NLTK's wordnet.zip, or from its folder."""

    def __init__(self, location: Path) -> None:
        location = location.resolve()
        nltk.data.path.append(str(location.parent))  # NLTK opens nothing outside its search path
        root = str(location) if location.is_dir() else nltk.data.ZipFilePathPointer(str(location), "wordnet/")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            super().__init__(root, None)

    def map_wn(self, version: str = "wordnet") -> None:
        """Skip the map that only other languages need: it takes seconds and a second copy of WordNet."""

    def _scan_satellites(self) -> None:
        """Only NLTK's own index needs this."""

    def _load_lemma_pos_offset_map(self) -> None:
        """NLTK would take a second to parse every lemma's line."""
        files = []
        for suffix in self._FILEMAP.values():
            with self.abspath(f"index.{suffix}").open() as file:
                files.append(sorted(line for line in file.read().splitlines() if not line.startswith(b" ")))
        self._lemma_pos_offset_map = _Index(files)

    def _senses(self, terms: Iterable[str]) -> list[Synset]:
        return [synset for term in terms for synset in self.synsets("_".join(term.split()))]

    def concept_synonyms(self, terms: Iterable[str]) -> list[str]:
        """The one-word, lower-case lemmas of all the terms' synsets."""
        names = {name for synset in self._senses(terms) for name in synset.lemma_names()}
        return sorted(name for name in names if name.islower() and "_" not in name)

    def related_words(self, terms: list[str]) -> list[str]:
        """The terms, their synonyms, then the words of every related synset; the nearest first."""
        synonyms = self.concept_synonyms(terms)
        senses = self._senses([*terms, *synonyms])
        lemmas = []
        for synset in senses:
            related = [other for relation in _RELATIONS for other in sorted(getattr(synset, relation)())]
            lemmas += [lemma for other in (synset, *related) for lemma in other.lemmas()]
            lemmas += [opposite for lemma in synset.lemmas() for opposite in lemma.antonyms()]
        names = (lemma.name().replace("_", " ").lower() for lemma in lemmas)
        return list(dict.fromkeys([*terms, *synonyms, *names]))
