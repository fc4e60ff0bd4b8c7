"""Rule `expand_terms`: each concept's WordNet synonyms."""

from pathlib import Path

from tagsvm.data.lexicon import WordNet
from tagsvm.data.official.inputs import lexicon_zip_or_folder
from tagsvm.study.job import Job, Source
from tagsvm.study.steps.entries import for_each_concept


def run(job: Job, downloaded: Path, wordnet: Source, terms: dict[str, list[str]]) -> None:
    lexicon = WordNet(lexicon_zip_or_folder(Path(wordnet.place), "wordnet"))
    for_each_concept(job, lambda concept: {"synonyms": lexicon.concept_synonyms(terms[concept])})
