"""The memory that training needs. This module is light, so that the workflow can size its jobs."""

from tagsvm.errors import InputError

# The most samples of a non-linear training set: their Gram matrix takes 2.5 GB.
MAX_KERNEL_SAMPLES = 25_000
# The most samples that the non-linear solver copies into a matrix of their own.
MAX_WORKING_SET = 4_096
# Of a Gram matrix that is kept for the next fit: enough for the paper's largest sets, of 12,000 samples.
MAX_SPARE_BYTES = 600_000_000
_MODELS = 7  # of a training set in the study, with its controls


def training_bytes(kind: str, samples: int, dimensions: int, threads: int = 1) -> int:
    """An upper estimate of what one call of `train` allocates."""
    solvers, features = min(threads, _MODELS), samples * (dimensions + 4)
    if kind == "linear":
        return 24 * features + solvers * (
            24 * features + 32 * (min(samples, dimensions) + 64) ** 2 + 256 * samples
        )
    working_set = min(samples // 2, MAX_WORKING_SET)
    return 4 * (samples + 128) ** 2 + 32 * features + solvers * (4 * (working_set + 128) ** 2 + 256 * samples)


def check_size(kind: str, samples: int) -> None:
    """Refuse a training set whose Gram matrix would not fit a job."""
    if kind != "linear" and samples > MAX_KERNEL_SAMPLES:
        raise InputError(
            f"The {kind} kernel would need {4 * samples**2 / 1e9:.1f} GB for a training set of {samples:,} "
            f"samples. Train on at most {MAX_KERNEL_SAMPLES:,}, or use the linear kernel."
        )
