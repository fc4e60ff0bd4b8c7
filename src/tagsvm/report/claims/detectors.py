"""The claims on the detectors: as the paper tests them, and against the controls."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from tagsvm.report import measures
from tagsvm.report.claims import premises
from tagsvm.report.claims.evidence import Claim, Evidence, Test, require
from tagsvm.report.labels import Labels, labelled
from tagsvm.report.names import KERNELS, LOWER_COSTS, listed, signed
from tagsvm.report.records import Records, where, without_added

_HELP = "The help is ln(AP with weights / AP without), averaged over s-SVM, p-SVM"
_OVER_CLASS_MEANS = "The same, but the help is measured against the class means"


def _papers(ap: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """The measured records of the paper's selections and methods."""
    require(ap["ap"].notna().any(), "features and test labels")
    papers = without_added(ap[ap["ap"].notna()], labels)
    require(labels.weightings(papers["method"]), "one of the paper's selections, and its weights")
    return papers


def _control(records: Records, labels: Labels, control: str, sizes: str = "as_selected") -> pd.DataFrame:
    require(len(records.controls), "the setting controls: true")
    return without_added(where(records.controls, control=control, sizes=sizes), labels)


def _gains(differences: dict[str, pd.Series]) -> str:
    return listed(f"{signed(values.mean(), '.3f')} ({label})" for label, values in differences.items())


def _weights(records: Records, labels: Labels) -> Evidence:
    aps = measures.method_aps(_papers(records.ap, labels))
    gains = {label: aps[method] - aps["svm"] for method, label in labels.weightings(aps.columns).items()}
    return Evidence(
        {f"{label} − SVM": gain for label, gain in gains.items()},
        f"The weights change the plain SVM's MAP of {aps['svm'].mean():.3f} by {_gains(gains)}.",
    )


def _weights_controlled(records: Records, labels: Labels) -> Evidence:
    aps = measures.method_aps(_papers(records.ap, labels))
    class_means = measures.method_aps(_control(records, labels, "class_mean"))
    plain = {"Q+ as set": aps["svm"]}
    for control, cost in LOWER_COSTS.items():
        plain[cost] = measures.concept_aps(_control(records, labels, control))
    weightings = labels.weightings(aps.columns)
    comparisons = {}
    for method, label in weightings.items():
        comparisons[f"{label} − its class means"] = aps[method] - class_means[method]
        comparisons |= {f"{label} − SVM with {cost}": aps[method] - plain[cost] for cost in plain}
    best = max(plain, key=lambda cost: plain[cost].mean())
    over_means = {label: comparisons[f"{label} − its class means"] for label in weightings.values()}
    over_best = {label: comparisons[f"{label} − SVM with {best}"] for label in weightings.values()}
    return Evidence(
        comparisons,
        f"The weights change MAP by {_gains(over_means)} against their class means, and by "
        f"{_gains(over_best)} against the best plain SVM ({best}).",
    )


class _Help(NamedTuple):
    """`logs` holds ln(AP with weights / AP of the `reference`) for each concept, cell and seed of `ap`."""

    ap: pd.DataFrame
    logs: pd.Series
    reference: str

    def by(self, factor: str) -> pd.DataFrame:
        """(concepts, the factor's values)"""
        return self.logs.groupby(["concept", factor]).mean().unstack()


def _help_over_svm(records: Records, labels: Labels) -> _Help:
    ap = _papers(records.ap, labels)
    logs = np.log(measures.by_method(ap))
    return _Help(ap, logs.drop(columns="svm").mean(axis=1) - logs["svm"], "the plain SVM")


def _help_over_class_means(records: Records, labels: Labels, sizes: str = "as_selected") -> _Help:
    ap = _papers(records.ap, labels)
    reference = "their class means"
    if sizes == "equal":
        premises.require_noisy_selection(ap)
        ap = _control(records, labels, "none", sizes).dropna(subset="ap")
        reference += " at equal sizes"
    class_means = measures.by_method(_control(records, labels, "class_mean", sizes))
    ratios = measures.by_method(ap)[class_means.columns] / class_means
    return _Help(ap, np.log(ratios).mean(axis=1), reference)


def _more_help(helps: pd.DataFrame, reference: str, remark: str = "") -> Evidence:
    """Each column is claimed to show more help than the last. They are named as in "a linear kernel"."""
    *more, less = helps.columns
    means = helps.dropna().mean()
    changes = {one: f"{signed(np.expm1(means[one]), '.1%')} with {one}" for one in helps}
    does_help = bool((means[more] > 0).all())
    if not does_help and (means[more] > means[less]).all():
        remark += " Doing less harm is not helping more."
    return Evidence(
        {f"{one} − {less}": helps[one] - helps[less] for one in more},
        f"Against {reference}, the weights change AP by {listed(changes.values())}.",
        remark.strip(),
        does_help,
    )


def _more_noise(helped: _Help) -> Evidence:
    selections, remark = premises.noisier_selections(helped.ap)
    helps = helped.by("selection")[list(selections)]
    return _more_help(helps.rename(columns=selections), helped.reference, remark)


def _linear_kernel(helped: _Help) -> Evidence:
    require(helped.ap["kernel"].nunique() == len(KERNELS), "both kernels")
    helps = helped.by("kernel")[list(KERNELS)]
    return _more_help(helps.rename(columns=lambda one: f"a {KERNELS[one]} kernel"), helped.reference)


def _larger_sets(helped: _Help) -> Evidence:
    require(helped.ap["n"].nunique() > 1, "two values of N")
    small, large = helped.ap["n"].agg(["min", "max"])
    growing, remark = premises.growing_sets(helped.ap, small, large)
    by_set = helped.logs.groupby(["concept", "selection", "n"]).mean().unstack().loc[growing]
    helps = by_set.groupby("concept").mean()[[large, small]]
    return _more_help(helps.rename(columns=lambda n: f"N = {n:,}"), helped.reference, remark)


def _test(
    measure: str, contrast: Callable[[_Help], Evidence], helped: Callable[[Records, Labels], _Help]
) -> Test:
    return Test(measure, lambda records, labels: contrast(helped(records, labels)))


def _beats_cross_domain(records: Records, labels: Labels) -> Evidence:
    require(len(records.cross_domain), "Table VIII's baseline")
    ap = _papers(records.cross_domain, labels)
    baseline = measures.concept_aps(records.cross_domain_baseline)
    gains = {
        label: measures.concept_aps(where(ap, selection=selection)) - baseline
        for selection, label in labelled(labels.selections, ap["selection"]).items()
    }
    return Evidence(
        {f"{label} − cross-domain": gain for label, gain in gains.items()},
        f"Training from tags changes the cross-domain MAP of {baseline.mean():.3f} by {_gains(gains)}.",
    )


DETECTOR_CLAIMS = (
    Claim(
        "weights",
        "Weights beat the plain SVM",
        "4.4",
        Test("AP, averaged over selections, kernels and N.", _weights),
        Test(
            "The same, against the class means and against the plain SVM at each cost.", _weights_controlled
        ),
    ),
    Claim(
        "noise",
        "Weights help more under more noise",
        "4.5",
        _test(f"{_HELP}, kernels and N.", _more_noise, _help_over_svm),
        _test(
            f"{_OVER_CLASS_MEANS}, on training sets cut to equal sizes.",
            _more_noise,
            partial(_help_over_class_means, sizes="equal"),
        ),
    ),
    Claim(
        "kernel",
        "Weights help the linear kernel more",
        "4.4",
        _test(f"{_HELP}, selections and N.", _linear_kernel, _help_over_svm),
        _test(f"{_OVER_CLASS_MEANS}.", _linear_kernel, _help_over_class_means),
    ),
    Claim(
        "size",
        "Weights help more with larger N",
        "4.6",
        _test(f"{_HELP}, selections and kernels.", _larger_sets, _help_over_svm),
        _test(f"{_OVER_CLASS_MEANS}.", _larger_sets, _help_over_class_means),
    ),
    Claim(
        "cross_domain",
        "Tag-trained detectors beat cross-domain ones",
        "4.7",
        Test("AP on the common concepts, averaged over the three methods.", _beats_cross_domain),
    ),
)
