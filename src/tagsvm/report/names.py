"""What readers see in place of the study's fixed identifiers."""

from collections.abc import Iterable

KERNELS = {"linear": "linear", "nonlinear": "non-linear"}
FAMILIES = {"gaussian": "Gaussian", "weibull": "Weibull", "gamma": "Gamma"}
SIDES = {"relevant": "relevant", "non_relevant": "non-relevant"}
LOWER_COSTS = {"q_pos_1": "Q+ = 1", "q_pos_2": "Q+ = 2"}  # the controls that are a plain SVM
TABLE_TITLES = {
    f"table{number}": f"Table {numeral}"
    for number, numeral in enumerate(["I", "II", "III", "IV", "V", "VI", "VII", "VIII"], 1)
}

GENERATED = "Generated or stand-in data: not a real result."
AS_SET = "as set"  # the variant of the target `sensitivity` that changes nothing

_DATASETS = {"nuswide": "NUS-WIDE", "mirflickr": "MIR FLICKR", "mirflickr25k": "MIRFLICKR-25K"}


def dataset_name(dataset: str, origin: str) -> str:
    """A generated data set is never named without saying so."""
    mark = " (stand-in)" if dataset == "mirflickr25k" else " (generated)"
    return _DATASETS.get(dataset, dataset) + (mark if origin == "generated" else "")


def in_order(names: Iterable[str], present: Iterable[str]) -> list[str]:
    """Those of `names` that are present."""
    found = set(present)
    return [name for name in names if name in found]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def signed(value: float, form: str) -> str:
    """A number with its sign, in a format such as `.3f`."""
    return f"{value:+z{form}}".replace("-", "−")


def printable(text: str) -> str:
    """One line, with no control character that a terminal or TeX would obey."""
    return "".join(char if char.isprintable() else " " for char in text)
