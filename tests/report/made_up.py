"""Made-up records, in which a function of each record's fields gives its value."""

import random
from itertools import product

import pandas as pd

from tagsvm.report.names import FAMILIES, KERNELS, METHODS, METRICS, SELECTIONS, SIDES
from tagsvm.report.results import Results
from tagsvm.study.records import COLUMNS

NO_COMPARISON = {"complete": False, "changes": []}
AS_THE_PAPER = {"complete": True, "changes": []}


def _noise(concept, levels):
    """Pairs of concepts get opposite noise, so that no difference is significant by chance."""
    rng = random.Random(f"{concept // 2} {levels}")
    return lambda: (-1) ** concept * rng.gauss(0, 0.002)


def records(kind, value, dataset="mine", origin="collection", concepts=12, **factors):
    """A record for each concept and combination of `factors`; `value(record, noise)` gives its numbers."""
    rows = []
    for concept, *levels in product(range(concepts), *factors.values()):
        row = {"dataset": dataset, "concept": f"c{concept}", "origin": origin, "flags": ""}
        row |= dict(zip(factors, levels, strict=True))
        rows.append(row | value(row, _noise(concept, levels)))
    return pd.DataFrame(rows, columns=COLUMNS[kind])


def aps(ap=lambda row: 0.2, n=(100, 200), seed=(0,), **options):
    def value(row, noise):
        return {"ap": ap(row) + noise(), "prior": 0.05, "size": 2 * row["n"], "positives": 50}

    grid = {"selection": SELECTIONS, "kernel": KERNELS, "method": METHODS, "n": n, "seed": seed}
    return records("ap", value, **grid | options)


def tag_aps(ap=lambda row: 0.3, ap_eq14=lambda row: 0.3, **options):
    def value(row, noise):
        found = {"ap": ap(row) + noise(), "ap_eq14": ap_eq14(row) + noise(), "ap_name": 0.2, "prior": 0.05}
        return found | {f"{name}_all": number for name, number in found.items()}

    return records("tag_ap", value, metric=METRICS, **options)


def diagnostics(divergence=lambda side, family: 0.3, shift=0.15, **options):
    def value(row, noise):
        fits = {
            f"js_{side}_{family}": divergence(side, family) + noise() for side in SIDES for family in FAMILIES
        }
        sign = (-1) ** int(row["concept"][1:])  # shifts that cancel out over concepts still count
        moved = {
            "threshold_b": 1 + 2 * sign * (shift + noise()),
            "mean_threshold_shift": 2 * (shift + noise()),
        }
        words = {"terms": "a, b", "words": "coral, sea, fish", "matches": 20}
        return fits | moved | words | {"threshold_a": 1, "score_range": 2, "lambda_a": 10}

    return records("concepts", value, **options)


def baseline(ap=0.2, **options):
    return records("baseline", lambda row, noise: {"ap": ap + noise()}, **options)


def results(**tables):
    """With no real difference anywhere, unless `tables` bring one."""
    level = {
        "tag_ap": tag_aps,
        "concepts": diagnostics,
        "ap": aps,
        "cross_domain": lambda: aps(n=[100], kernel=["nonlinear"]),
        "baseline": baseline,
    }
    return Results(**{name: tables[name] if name in tables else make() for name, make in level.items()})
