"""What ten times the pool, or ten times the test set, costs. Run after `benchmarks.study`."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import rehearsal
from tagsvm.data.imageset import StoredImages
from tagsvm.data.storage import load_word_sets
from tagsvm.method.evaluation import average_precision
from tagsvm.method.matching import tag_matches
from tagsvm.method.probability import calibrate, sample_stream
from tagsvm.method.relevance import TagScorer, concept_words
from tagsvm.method.selection import SELECTIONS, pool_order
from tagsvm.method.training_set import choose_training_set
from tagsvm.method.weights import sample_costs
from tagsvm.study.entries import read_entries
from tagsvm.study.job import Job
from tagsvm.study.models import Trainer, fused_scores

CONCEPTS = 4


def _compare(what: str, rows: np.ndarray, work: Callable[[np.ndarray], object]) -> None:
    seconds = []
    for part in (rows[::10], rows[::10], rows):  # the first run compiles
        start = time.perf_counter()
        work(part)
        seconds.append(time.perf_counter() - start)
    _, small, large = seconds
    print(
        f"{what}, a tenth and all of {len(rows):,}: {small:.2f} and {large:.2f} s, {large / small:.1f} times"
    )


def _from_pool(scoring: Job, training: Job | None, rows: np.ndarray) -> None:
    """From stemmed tags to training sets and, with `training`, to its models."""
    tags, order = load_word_sets(Path(scoring.inputs["stems"])).take(rows), pool_order(0, len(rows))
    scorer = TagScorer(tags, load_word_sets(Path(scoring.inputs["corpus"])))
    trainer = training and Trainer(Path(training.inputs["features"]), rows, training.params["kernels"], 1)
    for concept, terms in scoring.concepts.items():
        scores = scorer.scores(concept_words(terms, (), scorer.corpus), "cr")
        pool = calibrate(scores, tag_matches(tags, terms)[0], sample_stream(0, concept))
        for selection in SELECTIONS:
            chosen = choose_training_set(pool, selection, 2000, order)
            if trainer:
                trainer.fit(
                    rows[chosen.rows], chosen.positive, sample_costs(chosen.weights, chosen.positive, 5, 1), 1
                )


def _on_test_set(training: Job, rows: np.ndarray) -> None:
    features = Path(training.inputs["features"])
    fits = [entry for _, entry in read_entries(training.output) if entry][:CONCEPTS]
    for scores in fused_scores(fits, list(training.params["kernels"]), features, features, rows, 1).reshape(
        -1, len(rows)
    ):
        average_precision(rows % 7 == 0, scores)


def main() -> None:
    rehearsal.enter()
    jobs = {f"{job.rule}/{job.name.partition('.')[0]}": job for job in rehearsal.study_jobs()}
    scoring, training = jobs["score_tags/mirflickr"], jobs["train/mirflickr-top_bottom-n2000-seed0-nonlinear"]
    with StoredImages(Path(scoring.inputs["images"])) as images:
        _compare("Pool, tags to training sets", images.pool_rows, partial(_from_pool, scoring, None))
        _compare("Pool, tags to models", images.pool_rows, partial(_from_pool, scoring, training))
    training = jobs["train/nuswide-top_bottom-n2000-seed0-nonlinear"]
    with StoredImages(Path(training.inputs["images"])) as images:
        _compare("Test set, scores and AP", np.flatnonzero(images.is_test), partial(_on_test_set, training))


if __name__ == "__main__":
    main()
