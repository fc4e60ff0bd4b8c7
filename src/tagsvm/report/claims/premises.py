"""What must hold of the training sets before a claim about them can be tested."""

import pandas as pd

from tagsvm.report.claims.evidence import NotTested
from tagsvm.report.labels import Labels
from tagsvm.report.names import in_order, listed
from tagsvm.report.statistics import FEWEST_CONCEPTS, paired

CLEAN = "top_bottom"
NOISY = ("uniform", "gaussian")
MORE_NOISE = 0.01  # the least rise in the share of wrong labels
MORE_POSITIVES = 0.1  # the least relative rise in their number


def noisier_selections(ap: pd.DataFrame, labels: Labels) -> tuple[list[str], str]:
    """The selections that have more wrong labels than top and bottom, and a sentence on their shares."""
    noisy = in_order(NOISY, ap["selection"])
    errors = ap.groupby(["concept", "selection"])["label_error"].mean().unstack()[[CLEAN, *noisy]].dropna()
    if len(errors) < FEWEST_CONCEPTS:
        return noisy, "The pool has too few true labels to check that these selections are noisier."
    rises = {one: paired(errors[one] - errors[CLEAN]) for one in noisy}
    noisier = [one for one, rise in rises.items() if rise.sign == 1 and rise.mean >= MORE_NOISE]
    shares = listed(f"{errors[one].mean():.1%} ({labels.selections[one].text})" for one in errors)
    if not noisier:
        raise NotTested(f"No selection is clearly noisier: the shares of wrong labels are {shares}.")
    left_out = "".join(
        f" {labels.selections[one].text} selection is not clearly noisier, and is left out."
        for one in noisy
        if one not in noisier
    )
    return noisier, f"The shares of wrong labels are {shares}.{left_out}"


def growing_sets(ap: pd.DataFrame, small: int, large: int) -> tuple[pd.Index, str]:
    """The (concept, selection) pairs to which the larger N adds positives, and a sentence on them."""
    positives = ap.groupby(["concept", "selection", "n"])["positives"].mean().unstack()
    positives = positives[positives[small] > 0]
    growing = positives.index[positives[large] >= (1 + MORE_POSITIVES) * positives[small]]
    counts = f"{len(growing)} of the {len(positives)} training sets"
    concepts = len(growing.unique("concept"))
    if concepts < min(FEWEST_CONCEPTS, max(1, len(positives.index.unique("concept")))):
        raise NotTested(f"The larger N adds positives to only {counts}, too few for a test.")
    return growing, f"Only the {counts} to which it adds at least {MORE_POSITIVES:.0%} more positives count."
