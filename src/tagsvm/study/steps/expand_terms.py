"""Rule `expand_terms`: each concept's WordNet synonyms."""

from pathlib import Path

from tagsvm.data.lexicon import WordNet
from tagsvm.data.official.inputs import lexicon_zip_or_folder
from tagsvm.study.entries import for_each_concept
from tagsvm.study.job import Job


def run(job: Job, data_dir: str) -> None:
    wordnet = WordNet(lexicon_zip_or_folder(Path(data_dir), "wordnet"))
    for_each_concept(job, lambda concept: {"synonyms": wordnet.concept_synonyms(job.concepts[concept])})
