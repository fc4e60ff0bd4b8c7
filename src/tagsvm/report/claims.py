"""The paper's claims, each as comparisons that it expects to be positive, and the verdict on them."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from tagsvm.report import measures
from tagsvm.report.names import FAMILIES, METHODS, METRICS, SELECTIONS, SIDES, WEIGHTED, in_order
from tagsvm.report.results import Results
from tagsvm.report.statistics import FEWEST_CONCEPTS, LEVEL, Estimate, holm, paired

# The paper calls a spread of an eighth of the score range slight, so the limit lies just above that.
SLIGHT_SHIFT = 0.15

RULE = (
    "A claim is a few comparisons, each of which it expects to be positive. A comparison has one difference "
    "for each concept, averaged over any seeds, and gets a two-sided paired t-test, with Holm's correction "
    f"over the claim's comparisons. The claim is supported if all are positive with p < {LEVEL}, "
    f"contradicted if any is negative with p < {LEVEL}, and otherwise undecided. A test needs at least "
    f"{FEWEST_CONCEPTS} concepts."
)
_RATIO = "The help is ln(AP with weights / AP without), relative as column C is, averaged over s-SVM, p-SVM"

Verdict = Literal["supported", "contradicted", "undecided"]
Comparisons = dict[str, pd.Series]  # by label, a difference for each concept


class Claim(NamedTuple):
    """`needs` says what a study must have for `compare` to return anything."""

    key: str
    statement: str
    section: str
    measure: str
    needs: str
    compare: Callable[[Results], Comparisons]


class Finding(NamedTuple):
    """A claim on one data set. The estimates' p are corrected."""

    claim: Claim
    estimates: dict[str, Estimate]

    @property
    def verdict(self) -> Verdict:
        signs = {estimate.sign for estimate in self.estimates.values()}
        return "contradicted" if -1 in signs else "supported" if signs == {1} else "undecided"

    @property
    def tested(self) -> bool:
        return any(estimate.concepts >= FEWEST_CONCEPTS for estimate in self.estimates.values())

    @property
    def reason(self) -> str:
        """The verdict's ground, in a few words."""
        if not self.tested:
            return f"needs {f'{FEWEST_CONCEPTS} concepts' if self.estimates else self.claim.needs}"
        signs = [estimate.sign for estimate in self.estimates.values()]
        counts = {"for": signs.count(1), "against": signs.count(-1), "unclear": signs.count(0)}
        return ", ".join(f"{count} {word}" for word, count in counts.items() if count)


def _best_similarity(results: Results) -> Comparisons:
    aps = measures.tag_aps(results.tag_ap)
    return {f"CR − {label}": aps["cr"] - aps[metric] for metric, label in METRICS.items() if metric != "cr"}


def _weighted_words(results: Results) -> Comparisons:
    new, old = (measures.tag_aps(results.tag_ap, measure)["cr"] for measure in ("ap", "ap_eq14"))
    return {"equation 17 − equation 14": new - old}


def _best_fits(results: Results) -> Comparisons:
    comparisons = {}
    for side, best in (("relevant", "gaussian"), ("non_relevant", "gamma")):
        fits = measures.divergences(results.concepts, side)
        for family in (family for family in FAMILIES if family != best):
            comparisons[f"{SIDES[side]}: {FAMILIES[family]} − {FAMILIES[best]}"] = fits[family] - fits[best]
    return comparisons


def _slight_shifts(results: Results) -> Comparisons:
    shifts = measures.threshold_shifts(results.concepts).abs().div(results.concepts["score_range"], axis=0)
    labels = {"estimate": "shift by λ from tags", "range": "mean shift over the range"}
    return {f"{SLIGHT_SHIFT} − {label}": SLIGHT_SHIFT - shifts[name] for name, label in labels.items()}


def _weights_help(results: Results) -> Comparisons:
    if results.ap.empty:
        return {}
    aps = measures.by_method(results.ap).groupby("concept").mean()
    return {f"{METHODS[method]} − SVM": aps[method] - aps["svm"] for method in WEIGHTED}


def _help_by(results: Results, factor: str) -> pd.DataFrame:
    """(concepts, the factor's values): the log ratio of the APs with and without weights."""
    if results.ap.empty:
        return pd.DataFrame()
    logs = measures.by_method(results.ap).astype(float).apply(np.log)
    return (logs[list(WEIGHTED)].mean(axis=1) - logs["svm"]).groupby(["concept", factor]).mean().unstack()


def _contrasts(table: pd.DataFrame, pairs: Iterable[tuple[str, str, str]]) -> Comparisons:
    return {
        label: table[more] - table[less] for label, more, less in pairs if more in table and less in table
    }


def _more_noise(results: Results) -> Comparisons:
    pairs = [(f"{SELECTIONS[one]} − top and bottom", one, "top_bottom") for one in ("uniform", "gaussian")]
    return _contrasts(_help_by(results, "selection"), pairs)


def _linear_kernel(results: Results) -> Comparisons:
    return _contrasts(_help_by(results, "kernel"), [("linear − non-linear", "linear", "nonlinear")])


def _larger_sets(results: Results) -> Comparisons:
    if len((helps := _help_by(results, "n")).columns) < 2:
        return {}
    small, large = min(helps.columns), max(helps.columns)
    return {f"N = {large:,} − N = {small:,}": helps[large] - helps[small]}


def _beats_cross_domain(results: Results) -> Comparisons:
    aps = results.cross_domain.groupby(["selection", "concept"])["ap"].mean()
    baseline = results.baseline.set_index("concept")["ap"]
    selections = in_order(SELECTIONS, results.cross_domain["selection"])
    return {f"{SELECTIONS[one]} − cross-domain": aps[one] - baseline for one in selections}


CLAIMS = (
    Claim(
        "similarity",
        "CR is the best similarity",
        "4.2",
        "AP of the ranking by tags: on the development set, or on all labelled images if that has no labels.",
        "true labels",
        _best_similarity,
    ),
    Claim(
        "equation",
        "Equation 17 beats equation 14",
        "3.2",
        "The same AP, with CR.",
        "true labels",
        _weighted_words,
    ),
    Claim(
        "fits",
        "Gaussian and Gamma fit best",
        "4.3",
        "Jensen-Shannon divergence from the histogram by true labels; less is better.",
        "true labels in the pool",
        _best_fits,
    ),
    Claim(
        "lambda",
        "λ hardly matters",
        "4.3",
        "The size of section 4.3's two shifts of the threshold, as shares of the concept's score range, "
        f"against a limit of {SLIGHT_SHIFT}. A λ at which p never passes 0.5 is left out.",
        "true labels in the pool",
        _slight_shifts,
    ),
    Claim(
        "weights",
        "Weights beat the plain SVM",
        "4.4",
        "AP, averaged over selections, kernels and N.",
        "features and test labels",
        _weights_help,
    ),
    Claim(
        "noise",
        "Weights help more under more noise",
        "4.5",
        f"{_RATIO}, kernels and N.",
        "a clean and a noisy selection",
        _more_noise,
    ),
    Claim(
        "kernel",
        "Weights help the linear kernel more",
        "4.4",
        f"{_RATIO}, selections and N.",
        "both kernels",
        _linear_kernel,
    ),
    Claim(
        "size",
        "Weights help more with larger N",
        "4.6",
        f"{_RATIO}, selections and kernels.",
        "two values of N",
        _larger_sets,
    ),
    Claim(
        "cross_domain",
        "Tag-trained detectors beat cross-domain ones",
        "4.7",
        "AP on the common concepts, averaged over the three methods.",
        "Table VIII's baseline",
        _beats_cross_domain,
    ),
)


def judge(claim: Claim, results: Results) -> Finding:
    """`results` are of one data set."""
    estimates = {label: paired(differences) for label, differences in claim.compare(results).items()}
    if not any(estimate.concepts for estimate in estimates.values()):
        return Finding(claim, {})
    return Finding(claim, dict(zip(estimates, holm(list(estimates.values())), strict=True)))
