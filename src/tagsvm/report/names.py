"""What readers see in place of the study's identifiers, in the paper's order."""

from collections.abc import Iterable

SELECTIONS = {"top_bottom": "Top and bottom", "uniform": "Uniform", "gaussian": "Gaussian"}
KERNELS = {"linear": "linear", "nonlinear": "non-linear"}
METHODS = {"svm": "SVM", "s_svm": "s-SVM", "p_svm": "p-SVM"}
WEIGHTED = ("s_svm", "p_svm")
METRICS = {"mi": "MI", "mmi": "MMI", "pmi": "PMI", "mpmi": "MPMI", "cr": "CR"}
FAMILIES = {"gaussian": "Gaussian", "weibull": "Weibull", "gamma": "Gamma"}
SIDES = {"relevant": "relevant", "non_relevant": "non-relevant"}

GENERATED = "Generated data: not a result on real photos."

_DATASETS = {"nuswide": "NUS-WIDE", "mirflickr": "MIR FLICKR"}


def dataset_name(dataset: str, origin: str) -> str:
    """A generated data set is never named without saying so."""
    return _DATASETS.get(dataset, dataset) + (" (generated)" if origin == "generated" else "")


def in_order(names: Iterable[str], present: Iterable[str]) -> list[str]:
    """Those of `names` that are present."""
    found = set(present)
    return [name for name in names if name in found]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def printable(text: str) -> str:
    """One line, with no control character that a terminal or TeX would obey."""
    return "".join(char if char.isprintable() else " " for char in text)
