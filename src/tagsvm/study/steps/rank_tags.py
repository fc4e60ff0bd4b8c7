"""Rule `rank_tags`: how well the tags alone rank the labelled images, by each similarity (section 4.2)."""

from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages
from tagsvm.data.storage import load_word_sets
from tagsvm.method.evaluation import average_precision
from tagsvm.method.flags import Flag
from tagsvm.method.matching import named
from tagsvm.method.relevance import TagScorer
from tagsvm.method.similarity import SIMILARITIES
from tagsvm.study.job import Job
from tagsvm.study.settings.plugin_files import Chosen, load_method
from tagsvm.study.steps.entries import Entries, Entry, for_each_concept
from tagsvm.study.steps.score_tags import corpus_flags, words_by_concept


def run(
    job: Job,
    images: Path,
    stems: Path,
    corpus: list[Path],
    terms: dict[str, list[str]],
    scorers: list[Chosen],
    synonyms: Path | None = None,
) -> None:
    methods = [load_method(scorer, SIMILARITIES) for scorer in scorers]
    read = [Entries(synonyms)] if synonyms else []
    with StoredImages(images) as stored:
        labelled = stored.is_labelled
        in_pool = np.flatnonzero(~stored.is_test[labelled])
        all_tags = load_word_sets(stems)
        tags = all_tags.take(labelled)
        scorer = TagScorer(tags, load_word_sets(corpus[0]))
        words = words_by_concept(terms, read, scorer.corpus, all_tags.take(stored.pool_rows))

        def compute(concept: str) -> Entry:
            truth = stored.truth(concept)[labelled]
            pool_truth = truth[in_pool]

            def aps(name: str, scores: np.ndarray) -> dict[str, float]:
                """On the development set, and on every labelled image."""
                if np.isnan(scores).any():
                    return {}
                in_development = average_precision(pool_truth, scores[in_pool])
                return {name: in_development, f"{name}_all": average_precision(truth, scores)}

            raised = {
                Flag.NO_POSITIVE: not pool_truth.any(),
                Flag.PARTLY_LABELLED: stored.partly_labelled,
            }
            shared = {
                **aps("ap_name", named(tags, terms[concept]).astype(float)),
                **aps("prior", np.zeros(len(truth))),
                "flags": " ".join(
                    [*corpus_flags(words[concept]), *(flag for flag in raised if raised[flag])]
                ),
                "origin": stored.origin,
            }
            records = [
                {"dataset": job.wildcards["dataset"], "concept": concept, "metric": method.name}
                | aps("ap", weighted)
                | aps("ap_eq14", plain)
                | shared
                for method, (weighted, plain) in zip(
                    methods, scorer.compare(words[concept], methods), strict=True
                )
            ]
            return {"records": records}

        for_each_concept(job, compute, *read)
