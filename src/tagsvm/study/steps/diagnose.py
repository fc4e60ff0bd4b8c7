"""Rule `diagnose`: the fits and λ against the true labels (section 4.3), and the figures' curves."""

from pathlib import Path

import numpy as np

from tagsvm.data.imageset import StoredImages
from tagsvm.method import probability
from tagsvm.method.calibration import FAMILIES, Calibration
from tagsvm.method.distributions import bin_masses, fit, jensen_shannon
from tagsvm.method.evaluation import best_first
from tagsvm.study.job import Job
from tagsvm.study.steps.entries import TOP_IMAGES, Entries, Entry, for_each_concept

CURVE_POINTS = 300


def _divergences(
    samples: dict[str, np.ndarray], histograms: dict[str, np.ndarray], edges: np.ndarray
) -> Entry:
    """Table III: each family's fit to the tag matches, against the histogram of the true labels."""
    fits = {(side, family): fit(family, samples[side]) for side in samples for family in FAMILIES}
    return {
        f"js_{side}_{family}": jensen_shannon(bin_masses(fitted, edges), histograms[side])
        for (side, family), fitted in fits.items()
        if fitted and histograms[side].any()
    }


def _thresholds(model: probability.ScoreModel, scores: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The threshold at each λ; NaN where p never passes 0.5."""
    distinct = np.unique(scores)
    log_ratio = model.log_ratio(distinct)
    thresholds = []
    # p passes 0.5 where the log ratio passes ln λ, so only the two scores beside that place matter.
    for one, above in zip(odds, np.searchsorted(log_ratio, np.log(odds), side="right"), strict=True):
        beside = slice(max(0, above - 1), above + 1)
        thresholds.append(
            probability.crossing(distinct[beside], probability.posterior(log_ratio[beside], one))
        )
    return np.array(thresholds, float)


def _examine(
    pool: Calibration,
    matches: np.ndarray,
    truth: np.ndarray | None,
    sample: np.ndarray,
    bins: int,
    factors: np.ndarray,
) -> tuple[Entry, Entry]:
    """A concept's figures, and its curves. `truth` is None for a pool without labels."""
    scores = pool.scores
    grid, edges = np.linspace(scores.min(), scores.max(), CURVE_POINTS), np.histogram_bin_edges(scores, bins)
    record: Entry = {
        "threshold": pool.threshold,
        "positives": pool.positive.sum(),
        "score_range": np.ptp(scores),
    }
    curves: Entry = {"grid": grid, "posterior": pool.probability_at(grid), "edges": edges}
    # Without labels, the tag matches stand in for the figures; the divergences need true ones.
    relevant = matches if truth is None else truth
    histograms = {
        "relevant": np.histogram(scores[relevant], edges)[0],
        "non_relevant": np.histogram(scores[~relevant], edges)[0],
    }
    curves["histograms"] = histograms
    if truth is not None:
        record |= _divergences({"relevant": scores[matches], "non_relevant": sample}, histograms, edges)
    if model := probability.fit_scores(scores[matches], sample):
        curves["densities"] = {
            "relevant": model.relevant.pdf(grid),
            "non_relevant": model.non_relevant.pdf(grid),
        }
        record["lambda_b"] = centre = probability.prior_odds(matches)
        if truth is not None and truth.any() and not truth.all():
            record["lambda_a"] = centre = probability.prior_odds(truth)
        thresholds = _thresholds(model, scores, np.array([record["lambda_b"], centre, *(centre * factors)]))
        curves |= {"lambdas": centre * factors, "thresholds": thresholds[2:]}
        record["threshold_b"] = thresholds[0]
        if "lambda_a" in record:
            record |= {
                "threshold_a": thresholds[1],
                "lambdas_without_threshold": np.isnan(thresholds[2:]).sum(),
            }
            if np.isfinite(shifts := thresholds[2:] - thresholds[1]).any():
                record["mean_threshold_shift"] = np.nanmean(shifts)
                record["mean_threshold_shift_size"] = np.nanmean(np.abs(shifts))
    return record, curves


def run(
    job: Job,
    images: Path,
    relevance: Path,
    calibration: Path,
    terms: dict[str, list[str]],
    histogram_bins: int,
    lambda_values: int,
    lambda_span: float,
) -> None:
    factors = np.geomspace(1 / lambda_span, lambda_span, lambda_values)
    with StoredImages(images) as stored, Entries(relevance) as scored, Entries(calibration) as calibrated:
        rows = stored.pool_rows

        def compute(concept: str) -> Entry:
            tagged, fitted = scored[concept], calibrated[concept]
            scores, matches = tagged["scores"], tagged["matches"]
            best = best_first(scores, TOP_IMAGES)
            figures, curves = Entry(), Entry()
            if "threshold" in fitted:
                truth = stored.truth(concept)[rows] if stored.is_labelled[rows].all() else None
                sample, _ = probability.non_relevant_sample(
                    scores, matches, probability.sample_stream(job.wildcards["seed"], concept)
                )
                figures, curves = _examine(
                    Calibration(**fitted), matches, truth, sample, histogram_bins, factors
                )
            record = {
                "dataset": job.wildcards["dataset"],
                "concept": concept,
                "terms": ", ".join(terms[concept]),
                "words": ", ".join(word.strip() for word in tagged["words"]),
                "matches": matches.sum(),
                **figures,
                "flags": " ".join(fitted["flags"]),
                "origin": stored.origin,
            }
            return {"records": [record], "top_rows": rows[best], "top_scores": scores[best], **curves}

        for_each_concept(job, compute, scored, calibrated)
