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
from tagsvm.study.entries import Entry, for_each_concept
from tagsvm.study.job import Job
from tagsvm.study.steps.score_tags import words_by_concept


def run(
    job: Job, images: Path, stems: Path, corpus: Path, dataset: str, synonyms: Path | None = None
) -> None:
    with StoredImages(images) as stored:
        labelled = stored.is_labelled
        tags, in_pool = load_word_sets(stems).take(labelled), ~stored.is_test[labelled]
        scorer = TagScorer(tags, load_word_sets(corpus))
        words = words_by_concept(job, scorer.corpus, synonyms)

        def compute(concept: str) -> Entry:
            truth = stored.truth(concept)[labelled]

            def aps(name: str, scores: np.ndarray) -> dict[str, float]:
                """On the development set, and on every labelled image."""
                in_development = average_precision(truth[in_pool], scores[in_pool])
                return {name: in_development, f"{name}_all": average_precision(truth, scores)}

            flags = {
                Flag.NO_TERM_IN_CORPUS: not words[concept].words,
                Flag.NO_POSITIVE: not truth[in_pool].any(),
            }
            shared = {
                **aps("ap_name", named(tags, job.concepts[concept]).astype(float)),
                **aps("prior", np.zeros(len(truth))),
                "flags": " ".join(flag for flag, raised in flags.items() if raised),
                "origin": stored.origin,
            }
            records = [
                {"dataset": dataset, "concept": concept, "metric": metric}
                | aps("ap", weighted)
                | aps("ap_eq14", plain)
                | shared
                for metric, (weighted, plain) in zip(
                    SIMILARITIES, scorer.compare(words[concept], SIMILARITIES), strict=True
                )
            ]
            return {"records": records}

        for_each_concept(job, compute)
