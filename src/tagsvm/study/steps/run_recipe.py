"""Rule `run_recipe`: a whole recipe, such as a baseline, on the study's features and test images."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages
from tagsvm.data.pictures.text import text_embedder
from tagsvm.errors import InputError
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.recipe.interface import NotApplicable, Pool, PoolFeature, Trained
from tagsvm.method.svm.kernels import Kind
from tagsvm.study.job import Job
from tagsvm.study.settings.plugin_files import Chosen, load_method
from tagsvm.study.steps.entries import Entry, write_entries
from tagsvm.study.steps.feature_files import PreparedFeatures
from tagsvm.study.steps.judging import TestSet
from tagsvm.study.steps.models import KERNELS, pack

logger = logging.getLogger(__name__)


def _pool(job: Job, images: StoredImages, prepared: PreparedFeatures, kernels: dict[str, Kind]) -> Pool:
    """Only the ceiling sees true labels."""
    rows = images.pool_rows[prepared.usable[images.pool_rows]]
    features = {
        name: PoolFeature(prepared[name], kernel, text_embedder(prepared.about[name]["kind"], job.threads))
        for name, kernel in kernels.items()
    }
    labels = None
    if job.wildcards["recipe"] == "ceiling":
        labelled = images.is_labelled[rows]
        labels = {
            name: np.where(labelled, images.truth(name)[rows], np.nan) for name in job.arguments["terms"]
        }
    return Pool(images.tags.take(rows), features, rows, job.wildcards["seed"], job.threads, labels)


def _kernels(trained: Trained, pool: Pool) -> Entry:
    """A part's vectors are stored only if they are not the data set's own."""
    return {
        name: vars(part.kernel)
        | {"neighbours": part.neighbours}
        | ({} if part.vectors is pool.features[name].values else {"vectors": np.asarray(part.vectors)})
        for name, part in trained.parts.items()
    }


def run(
    job: Job,
    images: Path,
    prepared: Path,
    recipe: Chosen,
    terms: dict[str, list[str]],
    features: dict[str, Kind],
) -> None:
    """A recipe may train its concepts together, so all their terms decide each entry."""
    dataset, method = job.wildcards["dataset"], load_method(recipe, RECIPES)
    values = PreparedFeatures(prepared)
    with StoredImages(images) as stored:
        pool = _pool(job, stored, values, features)
        try:
            trained = method(pool, terms)
        except NotApplicable as reason:
            logger.warning("%s is left out on %s: %s", method.label, dataset, reason)
            write_entries(job, {}, lambda _: ())
            return
        if not isinstance(trained, Trained) or len(trained.flags) != len(terms):
            raise InputError(
                f"The recipe '{method.name}' must return a model for each concept: see linear_models."
            )
        test = TestSet(stored, values)
        scores = trained.scores({name: values[name][test.rows] for name in trained.parts}, job.threads)
        shared = {"dataset": dataset, "method": method.name, "seed": job.wildcards["seed"]}

        def entries(_: list[str]) -> Iterator[tuple[str, Entry]]:
            yield KERNELS, _kernels(trained, pool)
            for index, concept in enumerate(terms):
                record = shared | test.judge(concept, scores[index], trained.flags[index])
                threshold = trained.quality[index].threshold if trained.quality else None
                models = pack([part.models[index] for part in trained.parts.values()])
                yield f"models/{concept}", models | {"records": [record], "threshold": threshold}

        labels = [KERNELS, *(f"models/{concept}" for concept in terms)]
        job.earlier = []
        write_entries(job, {label: job.key(label) for label in labels}, entries)
