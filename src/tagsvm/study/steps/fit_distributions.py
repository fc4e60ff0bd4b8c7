"""Rule `fit_distributions`: probabilities, threshold and labels for one seed."""

from pathlib import Path

from tagsvm.method.flags import UNTRAINABLE, Flag
from tagsvm.method.probability import calibrate, has_contrast, sample_stream
from tagsvm.study.job import Job
from tagsvm.study.steps.entries import Entries, Entry, for_each_concept


def run(job: Job, relevance: Path) -> None:
    with Entries(relevance) as entries:

        def compute(concept: str) -> Entry:
            """The fields of a `Calibration`, or flags alone for a concept that cannot be trained."""
            entry = entries[concept]
            scores, matches, flags = entry["scores"], entry["matches"], entry["flags"]
            if UNTRAINABLE.intersection(flags):
                return {"flags": flags}
            if not has_contrast(scores, matches):
                return {"flags": [*flags, Flag.NO_CONTRAST]}
            pool = calibrate(scores, matches, sample_stream(job.wildcards["seed"], concept))
            return vars(pool) | {"flags": [*flags, *pool.flags]}

        for_each_concept(job, compute, entries)
