"""Rule `refined`: the refined recipe on the study's features, for the optional extra table."""

from pathlib import Path

from tagsvm.data.imageset import StoredImages, has_features, map_feature
from tagsvm.data.storage import load_word_sets
from tagsvm.method.recipe.fusion import fuse
from tagsvm.method.recipe.refined import train_refined
from tagsvm.method.svm.kernels import Kind
from tagsvm.study.entries import Entry, for_each_concept
from tagsvm.study.job import Job
from tagsvm.study.judging import evaluated_rows, judged


def run(
    job: Job,
    images: Path,
    stems: Path,
    features: Path,
    dataset: str,
    kernels: dict[str, Kind],
    seed: int,
    terms: dict[str, list[str]],
) -> None:
    """The concepts share their feature weights, so all their `terms` decide each entry."""
    with StoredImages(images) as stored:
        pool, test = (
            stored.pool_rows[has_features(features)[stored.pool_rows]],
            evaluated_rows(stored, features),
        )
        tags, values = load_word_sets(stems).take(pool), [map_feature(features, name) for name in kernels]
        trained = train_refined(
            tags, list(terms.values()), values, pool, list(kernels.values()), seed, job.threads
        )
        scores = fuse(trained.parts, [feature[test] for feature in values], job.threads)

        def compute(concept: str) -> Entry:
            index = list(terms).index(concept)
            return {
                "records": [
                    {"dataset": dataset} | judged(stored, concept, test, scores[index], trained.flags[index])
                ]
            }

        for_each_concept(job, compute)
