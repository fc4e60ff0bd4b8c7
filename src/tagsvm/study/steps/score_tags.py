"""Rule `score_tags`: each pool image's relevance to each concept, and its tag matches."""

from pathlib import Path

from tagsvm.data.imageset import StoredImages
from tagsvm.data.storage import load_word_sets
from tagsvm.method.flags import Flag
from tagsvm.method.matching import tag_matches
from tagsvm.method.relevance import ConceptWords, TagScorer, concept_words
from tagsvm.method.similarity import SIMILARITIES
from tagsvm.method.wordsets import WordSets
from tagsvm.study.job import Job
from tagsvm.study.settings.plugin_files import Chosen, load_method
from tagsvm.study.steps.entries import Entries, Entry, for_each_concept


def words_by_concept(
    terms: dict[str, list[str]], synonyms: list[Entries], corpus: WordSets, pool: WordSets
) -> dict[str, ConceptWords]:
    """T_c and W for each concept."""
    added = {concept: [word for one in synonyms for word in one[concept]["synonyms"]] for concept in terms}
    return {concept: concept_words(terms[concept], added[concept], corpus, pool) for concept in terms}


def corpus_flags(words: ConceptWords) -> list[Flag]:
    raised = {Flag.NO_TERM_IN_CORPUS: not words.words, Flag.NAME_NOT_IN_CORPUS: words.unknown}
    return [flag for flag in raised if raised[flag]]


def run(
    job: Job,
    images: Path,
    stems: Path,
    corpus: list[Path],
    terms: dict[str, list[str]],
    scorer: Chosen,
    synonyms: Path | None = None,
) -> None:
    with StoredImages(images) as stored:
        pool = load_word_sets(stems).take(stored.pool_rows)
    tag_scorer = TagScorer(pool, load_word_sets(corpus[0]))
    method = load_method(scorer, SIMILARITIES)
    read = [Entries(synonyms)] if synonyms else []
    words = words_by_concept(terms, read, tag_scorer.corpus, pool)

    def compute(concept: str) -> Entry:
        matches, flags = tag_matches(pool, terms[concept])
        return {
            "scores": tag_scorer.scores(words[concept], method),
            "matches": matches,
            "words": words[concept].words,
            "flags": [*flags, *corpus_flags(words[concept])],
        }

    for_each_concept(job, compute, *read)
