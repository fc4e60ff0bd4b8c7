"""The claims that tags and true labels can test, without a detector."""

import pandas as pd

from tagsvm.report import measures
from tagsvm.report.claims.evidence import Claim, Evidence, Test, require
from tagsvm.report.labels import Labels, built_in
from tagsvm.report.names import FAMILIES, SIDES
from tagsvm.report.records import Records

# The paper calls a spread of an eighth of the score range slight, so the limit lies just above that.
SLIGHT_SHIFT = 0.15

_POOL_LABELS = "true labels in the pool"


def _tag_aps(records: Records, measure: str = "ap") -> pd.DataFrame:
    aps = measures.tag_aps(records.tag_ap, measure)
    require(aps["cr"].notna().any(), "true labels")
    return aps


def _best_similarity(records: Records, labels: Labels) -> Evidence:
    aps = _tag_aps(records)
    others = {one: labels.metrics[one].text for one in built_in(labels.metrics, aps.columns) if one != "cr"}
    maps = aps.mean()
    best = maps[list(others)].idxmax()
    return Evidence(
        {f"CR − {label}": aps["cr"] - aps[metric] for metric, label in others.items()},
        f"Tags alone reach a MAP of {maps['cr']:.3f} with CR, and {maps[best]:.3f} with {others[best]}, the "
        "best of the paper's other four.",
    )


def _weighted_words(records: Records, _: Labels) -> Evidence:
    new, old = (_tag_aps(records, measure)["cr"] for measure in ("ap", "ap_eq14"))
    return Evidence(
        {"equation 17 − equation 14": new - old},
        f"Tags alone reach a MAP of {new.mean():.3f} with equation 17, and {old.mean():.3f} with "
        "equation 14.",
    )


def _best_fits(records: Records, _: Labels) -> Evidence:
    comparisons = {}
    clauses = []
    for side, claimed in (("relevant", "gaussian"), ("non_relevant", "gamma")):
        fits = measures.divergences(records.concepts, side)
        require(len(fits), _POOL_LABELS)
        others = fits.drop(columns=claimed)
        for family in others:
            label = f"{SIDES[side]}: {FAMILIES[family]} − {FAMILIES[claimed]}"
            comparisons[label] = fits[family] - fits[claimed]
        best = others.mean().idxmin()
        clauses.append(
            f"{SIDES[side]} images by {fits[claimed].mean():.3f} bits (the {FAMILIES[best]} by "
            f"{fits[best].mean():.3f})"
        )
    return Evidence(comparisons, "The Gaussian misses the {}, and the Gamma the {}.".format(*clauses))


def _slight_shifts(records: Records, _: Labels) -> Evidence:
    concepts = records.concepts
    by_tags = measures.threshold_shifts(concepts)["estimate"].abs() / concepts["score_range"]
    over_range = concepts["mean_threshold_shift_size"] / concepts["score_range"]
    require(by_tags.notna().any() and over_range.notna().any(), _POOL_LABELS)
    return Evidence(
        {
            f"{SLIGHT_SHIFT} − shift by λ from tags": SLIGHT_SHIFT - by_tags,
            f"{SLIGHT_SHIFT} − mean shift over the range": SLIGHT_SHIFT - over_range,
        },
        f"Taking λ from tags moves the threshold by {by_tags.mean():.1%} of the score range and varying λ by "
        f"{over_range.mean():.1%}, where up to {SLIGHT_SHIFT:.0%} counts as slight.",
    )


TAG_CLAIMS = (
    Claim(
        "similarity",
        "CR is the best similarity",
        "4.2",
        Test(
            "The AP of the ranking by tags, on the pool or, if that has no labels, on all labelled images.",
            _best_similarity,
        ),
        uses_similarity=False,
    ),
    Claim(
        "equation",
        "Equation 17 beats equation 14",
        "3.2",
        Test("The AP of the ranking by tags, with CR.", _weighted_words),
        uses_similarity=False,
    ),
    Claim(
        "fits",
        "Gaussian and Gamma fit best",
        "4.3",
        Test("The Jensen-Shannon divergence from the histogram by true labels; less is better.", _best_fits),
    ),
    Claim(
        "lambda",
        "λ hardly matters",
        "4.3",
        Test(
            "How far the threshold moves, up or down, as a share of the concept's score range. A λ at which "
            "p never passes 0.5 is left out.",
            _slight_shifts,
        ),
    ),
)
