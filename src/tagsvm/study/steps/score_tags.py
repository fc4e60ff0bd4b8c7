"""Rule `score_tags`: each pool image's relevance to each concept, and its tag matches."""

from pathlib import Path

from tagsvm.data.imageset import StoredImages
from tagsvm.data.storage import load_word_sets
from tagsvm.method.flags import Flag
from tagsvm.method.matching import tag_matches
from tagsvm.method.relevance import ConceptWords, TagScorer, concept_words
from tagsvm.method.wordsets import WordSets
from tagsvm.study.entries import Entry, for_each_concept, read_entries
from tagsvm.study.job import Job


def words_by_concept(job: Job, corpus: WordSets, synonyms: Path | None) -> dict[str, ConceptWords]:
    """T_c and W for each of the job's concepts."""
    added = {concept: entry["synonyms"] for concept, entry in read_entries(synonyms)} if synonyms else {}
    return {name: concept_words(terms, added.get(name, ()), corpus) for name, terms in job.concepts.items()}


def run(
    job: Job, images: Path, stems: Path, corpus: Path, similarity: str, synonyms: Path | None = None
) -> None:
    with StoredImages(images) as stored:
        pool = load_word_sets(stems).take(stored.pool_rows)
    scorer = TagScorer(pool, load_word_sets(corpus))
    words = words_by_concept(job, scorer.corpus, synonyms)

    def compute(concept: str) -> Entry:
        matches, flags = tag_matches(pool, job.concepts[concept])
        return {
            "scores": scorer.scores(words[concept], similarity),
            "matches": matches,
            "words": words[concept].words,
            "flags": flags if words[concept].words else (*flags, Flag.NO_TERM_IN_CORPUS),
        }

    for_each_concept(job, compute)
