"""The columns of a paired test."""

from tagsvm.report.statistics import FEWEST_CONCEPTS, LEVEL, Estimate
from tagsvm.report.tables.model import Column, Number, numbers


def estimate_columns(group: str = "") -> list[Column]:
    bounds = [Column(label, 4, group, signed=True) for label in ("Mean", "Low", "High")]
    return [*bounds, Column("p", 3, group, floor=0.001)]


def estimate_cells(estimate: Estimate) -> list[Number]:
    """Under `estimate_columns`."""
    mean = Number(estimate.mean, best=bool(estimate.sign))
    return [mean, *numbers([estimate.low, estimate.high, estimate.p])]


def estimate_note(corrected_over: str) -> str:
    return (
        "Low and High bound the 95% confidence interval over concepts, which is not corrected. p is from a "
        f"two-sided paired t-test, with Holm's correction over {corrected_over}; a bold mean has "
        f"p < {LEVEL}. APs are first averaged over any seeds. A test needs {FEWEST_CONCEPTS} concepts."
    )
