"""Made-up records, in which a function of each record's fields gives its value."""

import random
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from tagsvm.data.imageset import ImageSet, write_images
from tagsvm.method.wordsets import WordSets
from tagsvm.report.figures.examples import Examples
from tagsvm.report.labels import Label, Labels
from tagsvm.report.names import FAMILIES, KERNELS, LOWER_COSTS, SIDES
from tagsvm.report.records import Records
from tagsvm.report.tables.files import read_tables

METRICS = {"mi": "MI", "mmi": "MMI", "pmi": "PMI", "mpmi": "MPMI", "cr": "CR"}
SELECTIONS = {"top_bottom": "Top and bottom", "uniform": "Uniform", "gaussian": "Gaussian"}
METHODS = {"svm": "SVM", "s_svm": "s-SVM", "p_svm": "p-SVM"}
RECIPES = {"refined": "Refined recipe", "logistic": "Logistic regression", "ceiling": "Ceiling"}
WEIGHTED = ["s_svm", "p_svm"]
ADDED = {f"mine{index}": f"My <method> {index}" for index in range(7)}
LABEL_ERRORS = {"top_bottom": 0.1, "uniform": 0.2, "gaussian": 0.3}
AWKWARD = ["<script>", "=1+1", "50%_off", "東京", "$x^$"]
AWKWARD_CONCEPT = "$\\sun^ <b>東京</b>$"


def labels(added=()):
    own = {name: Label(ADDED[name], added=True) for name in added}
    kinds = (METRICS, SELECTIONS, METHODS, RECIPES)
    return Labels(*({name: Label(text) for name, text in kind.items()} | own for kind in kinds))


LABELS = labels()


def table_of(built):
    [table] = read_tables(built.json)
    return table


def _noise(concept, levels):
    """Pairs of concepts get opposite noise, so that no difference is significant by chance."""
    rng = random.Random(f"{concept // 2} {levels}")
    return lambda: (-1) ** concept * rng.gauss(0, 0.002)


def rows(value, dataset="mine", origin="collection", concepts=12, **factors):
    """A record for each concept and combination of `factors`; `value(record, noise)` gives its numbers."""
    made = []
    for concept, *levels in product(range(concepts), *factors.values()):
        row = {"dataset": dataset, "concept": f"c{concept}", "origin": origin, "flags": ""}
        row |= dict(zip(factors, levels, strict=True))
        made.append(row | value(row, _noise(concept, levels)))
    return pd.DataFrame(made)


def aps(ap=lambda row: 0.2, n=(100, 200), seed=(0,), **options):
    def value(row, noise):
        described = {"size": 2 * row["n"], "positives": row["n"] // 2, "prior": 0.05}
        return described | {"ap": ap(row) + noise(), "label_error": LABEL_ERRORS.get(row["selection"], 0.4)}

    grid = {"selection": SELECTIONS, "kernel": KERNELS, "method": METHODS, "n": n, "seed": seed}
    return rows(value, **grid | options)


def controls(ap=lambda row: 0.2, n=(100, 200), method=METHODS, **options):
    """`ap` also sees `control` and `sizes`."""
    weighted = [one for one in method if one != "svm"]
    equal = {"sizes": ["equal"], "n": n[:1], **options, "selection": SELECTIONS}
    selected = {"sizes": ["as_selected"], "n": n, **options}
    parts = [
        aps(ap, control=["class_mean"], method=weighted, **selected),
        aps(ap, control=LOWER_COSTS, method=["svm"], **selected),
        aps(ap, control=["none"], method=method, **equal),
        aps(ap, control=["class_mean"], method=weighted, **equal),
    ]
    return pd.concat(parts, ignore_index=True)


def tag_aps(ap=lambda row: 0.3, ap_eq14=lambda row: 0.3, metric=METRICS, **options):
    def value(row, noise):
        found = {"ap": ap(row) + noise(), "ap_eq14": ap_eq14(row) + noise(), "ap_name": 0.2, "prior": 0.05}
        return found | {f"{name}_all": number for name, number in found.items()}

    return rows(value, metric=metric, **options)


def diagnostics(divergence=lambda side, family: 0.3, shift=0.15, **options):
    def value(row, noise):
        fits = {
            f"js_{side}_{family}": divergence(side, family) + noise() for side in SIDES for family in FAMILIES
        }
        sign = (-1) ** int(row["concept"][1:])  # shifts that cancel out still count
        moved = {
            "threshold_b": 1 + 2 * sign * (shift + noise()),
            "mean_threshold_shift": 0.0,
            "mean_threshold_shift_size": 2 * (shift + noise()),
        }
        words = {"terms": "a, b", "words": "coral, sea, fish", "matches": 20, "positives": 30}
        fixed = {"threshold": 1 + noise(), "threshold_a": 1, "score_range": 2, "lambda_a": 10, "lambda_b": 20}
        return fits | moved | words | fixed

    return rows(value, **options)


def detectors(ap=lambda row: 0.2, **options):
    """Of baselines."""
    return rows(lambda row, noise: {"ap": ap(row) + noise(), "prior": 0.05}, **options)


def records(**tables):
    """With no real difference anywhere, unless `tables` bring one."""
    level = {
        "tag_ap": tag_aps,
        "concepts": diagnostics,
        "ap": aps,
        "controls": controls,
        "cross_domain": lambda: aps(n=[100], kernel=["nonlinear"]),
        "cross_domain_baseline": detectors,
    }
    return Records(**{name: make() for name, make in level.items() if name not in tables} | tables)


def examples(folder, concepts, methods=METHODS, selections=SELECTIONS, gamma_shape=2.0):
    """Of the data set in `concepts`. Every image has forty tags, and the concept's word comes last."""
    tags = [[*AWKWARD, *(f"filler{index}" for index in range(34)), "seas"]] * 8
    is_labelled = np.ones(8, bool)
    truth = WordSets.from_lists([list(concepts["concept"])] * 4 + [[]] * 4)
    ids = [str(11 * row) for row in range(1, 9)]
    images = ImageSet(ids, WordSets.from_lists(tags), ~is_labelled, truth, is_labelled, concepts["origin"][0])
    write_images(path := folder / f"{concepts['dataset'][0]}.h5", images)
    grid = np.linspace(0.002, 2, 300)
    fits = {"relevant": stats.norm(1.3, 0.1), "non_relevant": stats.gamma(gamma_shape, scale=0.2)}
    edges = np.linspace(0, 2, 21)
    curves = {
        "grid": grid,
        "edges": edges,
        "posterior": stats.norm(1, 0.2).cdf(grid),
        "densities": {side: fit.pdf(grid) for side, fit in fits.items()},
        "histograms": {"relevant": np.arange(20), "non_relevant": np.arange(20)[::-1]},
        "lambdas": np.geomspace(1, 100, 20),
        "thresholds": np.linspace(0.8, 1.2, 20),
        "top_rows": np.arange(8),
        "top_scores": np.linspace(2, 1, 8),
    }
    weights = {method: abs(grid - 1) ** index for index, method in enumerate(methods)}
    chosen = {"scores": grid, "probability": curves["posterior"], "positive": grid > 1, "weights": weights}
    ranked = dict.fromkeys(methods, (curves["top_rows"], curves["top_scores"]))
    return Examples(
        {one["concept"]: curves | {"records": [one]} for one in concepts.to_dict("records")},
        path,
        training_sets=dict.fromkeys(selections, dict.fromkeys(concepts["concept"], chosen)),
        rankings=dict.fromkeys(selections, dict.fromkeys(concepts["concept"], ranked)),
    )
