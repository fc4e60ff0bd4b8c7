"""What must hold of the training sets before a claim about them can be tested."""

import pandas as pd

from tagsvm.report.claims.evidence import NotTested, require
from tagsvm.report.names import in_order, listed
from tagsvm.report.statistics import FEWEST_CONCEPTS, paired

CLEAN = "top_bottom"
MORE_NOISE = 0.01  # the least rise in the share of wrong labels
MORE_POSITIVES = 0.1  # the least relative rise in their number

_WORDS = {"uniform": "uniform", "gaussian": "Gaussian", CLEAN: "top-and-bottom"}


def require_noisy_selection(ap: pd.DataFrame) -> None:
    require({CLEAN} < set(ap["selection"]), "top and bottom, and a noisier selection")


def noisier_selections(ap: pd.DataFrame) -> tuple[dict[str, str], str]:
    """The selections with more wrong labels than top and bottom, then that one; and any caveat.

    Each comes with words for a sentence.
    """
    require_noisy_selection(ap)
    selections = in_order(_WORDS, ap["selection"])
    noisy = selections[:-1]
    errors = ap.groupby(["concept", "selection"])["label_error"].mean().unstack()[selections].dropna()
    if len(errors) < FEWEST_CONCEPTS:
        unchecked = "The pool has too few true labels to check which selection is noisier."
        return {one: f"{_WORDS[one]} selection" for one in selections}, unchecked
    described = {one: f"{_WORDS[one]} selection ({errors[one].mean():.1%} wrong)" for one in selections}
    rises = {one: paired(errors[one] - errors[CLEAN]) for one in noisy}
    failed = [described.pop(one) for one in noisy if rises[one].sign != 1 or rises[one].mean < MORE_NOISE]
    if not failed:
        return described, ""
    reason = f"labels are not clearly noisier under {listed(failed)} than under {described[CLEAN]}."
    if len(failed) == len(noisy):
        raise NotTested(f"The premise fails: {reason}")
    return described, f"One selection is left out: {reason}"


def growing_sets(ap: pd.DataFrame, small: int, large: int) -> tuple[pd.Index, str]:
    """The (concept, selection) pairs to which the larger N adds positives, and any caveat."""
    positives = ap.groupby(["concept", "selection", "n"])["positives"].mean().unstack()
    positives = positives[positives[small] > 0]
    growing = positives.index[positives[large] >= (1 + MORE_POSITIVES) * positives[small]]
    if len(growing) == len(positives) > 0:
        return growing, ""
    fact = f"the larger N clearly adds positives to {len(growing)} of the {len(positives)} training sets"
    if len(growing.unique("concept")) < FEWEST_CONCEPTS:
        raise NotTested(f"The premise fails: {fact}, too few for a test.")
    return growing, f"Sets that hardly grow are left out: {fact}."
