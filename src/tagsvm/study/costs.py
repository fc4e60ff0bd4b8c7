"""What jobs ask of a scheduler. The rates are rounded up from a rehearsal at full size."""

import math
from pathlib import Path
from typing import NamedTuple

from tagsvm.data.pictures.listing import DECODING_MB
from tagsvm.method.svm.memory import training_bytes
from tagsvm.study.settings.job_settings import JobSettings

INTERPRETER_MB = 400
WRAPPERS_MB = 300  # on a node, up to two Snakemake processes stand around the job and count towards its limit
START_UP_MINUTES = 5
SLOW_NODE = 4  # how much slower than the measured machine a cluster's node may be
MAX_THREADS = 8
SHORT_SECONDS = 10  # a longer job has a process of its own, which Snakemake can measure


class Cost(NamedTuple):
    seconds: float  # of one core
    memory_mb: int
    threads: int


def _cost(seconds: float, memory_bytes: float, parallel: bool = False) -> Cost:
    threads = min(MAX_THREADS, math.ceil(seconds / 40)) if parallel else 1
    return Cost(seconds, INTERPRETER_MB + math.ceil(memory_bytes / 2**20), max(1, threads))


def light(job: JobSettings) -> Cost:
    return _cost(0, 0)


def tags(job: JobSettings) -> Cost:
    """Reading, stemming or scoring the tags."""
    dataset = job.dataset
    return _cost(dataset.images * (6e-5 + len(dataset.terms) * 3e-6), dataset.images * 1000)


def scores(job: JobSettings) -> Cost:
    """Working on each concept's scores of the pool."""
    dataset = job.dataset
    return _cost(dataset.images * len(dataset.terms) * 2e-7, dataset.images * 1000)


def corpus(job: JobSettings) -> Cost:
    if job.tags_as_corpus:
        return tags(JobSettings(job.study, {"dataset": job.tags_as_corpus}))
    size = Path(job.relevance.corpus_file).stat().st_size if job.relevance.corpus_file else 0
    return _cost(size * 6e-7, size * 10)


def features(job: JobSettings) -> Cost:
    values = job.dataset.images * job.dataset.dimensions
    return _cost(values * 3e-7, values * 8)


def shard(job: JobSettings) -> Cost:
    dataset = job.dataset
    seconds, model_mb = (0.2, 1500) if dataset.pretrained else (0.05, 0)
    memory = (DECODING_MB + model_mb) * 2**20 + dataset.images * 1000
    return _cost(dataset.images / dataset.shard_count * seconds, memory, parallel=True)


def _models_a_set(job: JobSettings) -> int:
    weightings = len(job.methods.weightings)
    return 2 * weightings + 1 if job.controls else weightings


def training(job: JobSettings) -> Cost:
    """One training set of each concept."""
    dataset = job.dataset
    samples = min(2 * job.n, dataset.pool)
    width = dataset.dimensions // len(dataset.features)
    linear = job.wildcards.get("kernel") == "linear"
    per_fit = samples * width * (width + 100) * 4e-10 if linear else samples**2 * (width + 300) * 1e-11
    seconds = per_fit * len(dataset.features) * len(dataset.terms) * _models_a_set(job)
    mapped = dataset.images * dataset.dimensions * 4
    return _cost(seconds, training_bytes("linear" if linear else "rbf", samples, 2 * width) + mapped)


def evaluation(job: JobSettings) -> Cost:
    """Scoring the test images with all models of one kernel."""
    dataset = job.dataset
    sets = (len(job.methods.selections) + len(job.selections_to_cut) / 2) * len(dataset.terms)
    models = sets * _models_a_set(job)
    samples = min(2 * job.n, dataset.pool)
    linear = job.wildcards.get("kernel") == "linear"
    vectors = models if linear else min(dataset.pool, samples * len(dataset.terms))
    seconds = dataset.test * (vectors * dataset.dimensions * 3e-11 + models * 2e-8)
    terms = 0 if linear else models * samples * (8 * len(dataset.features) + 40)
    scores = min(2**31, models * dataset.test * 5)
    return _cost(seconds, scores + dataset.images * dataset.dimensions * 6 + terms, parallel=True)


def recipe(job: JobSettings) -> Cost:
    """A recipe for all concepts."""
    dataset = job.dataset
    seconds = dataset.images * (dataset.dimensions * 5e-7 + len(dataset.terms) * 2e-6)
    per_image = dataset.dimensions * 12 + len(dataset.terms) * 24 + 1000
    return _cost(seconds, 2**29 + dataset.images * per_image, parallel=True)
