"""The controlled verdict on real SVMs, where it is known whether the weights say anything."""

import numpy as np
import pandas as pd
import pytest

from tagsvm.method.controls import class_mean_weights
from tagsvm.method.evaluation import average_precision
from tagsvm.method.svm.estimator import FuzzySVC
from tagsvm.report.claims.verdicts import CLAIMS, judge
from tagsvm.report.records import Records
from tests.report.made_up import LABELS, WEIGHTED

[WEIGHTS_CLAIM] = (claim for claim in CLAIMS if claim.key == "weights")


def sample(rng, count, share):
    """Two overlapping clouds in 20 dimensions."""
    truth = rng.random(count) < share
    return rng.normal(size=(count, 20)) + 0.4 * truth[:, None], truth


def concept_records(concept, seed, informative):
    rng = np.random.default_rng([seed, concept])
    images, truth = sample(rng, 200, 0.3)
    test_images, test_truth = sample(rng, 1500, 0.1)
    wrong = rng.random(len(truth)) < 0.2
    positive = truth ^ wrong

    def record(method, control, weights, q_pos=5):
        model = FuzzySVC(kernel="linear", q_pos=q_pos, q_neg=1).fit(images, positive, sample_weight=weights)
        ap = average_precision(test_truth, model.decision_function(test_images))
        return {"concept": concept, "method": method, "control": control, "ap": ap}

    ones = np.ones(len(truth))
    yield record("svm", "none", ones)
    yield from (record("svm", f"q_pos_{cost}", ones, cost) for cost in (1, 2))
    for method in WEIGHTED:
        # As in the paper, positives weigh far less than 1, which offsets their cost of 5.
        weights = rng.uniform(0.5, 1, len(truth)) * np.where(positive, 0.25, 1)
        weights *= np.where(wrong if informative else rng.permutation(wrong), 0.02, 1)
        yield record(method, "none", weights)
        yield record(method, "class_mean", class_mean_weights(weights, positive))


def verdicts(seed, informative):
    cell = {"selection": "uniform", "n": 100, "kernel": "linear", "seed": 0, "sizes": "as_selected"}
    rows = pd.DataFrame(
        one | cell for index in range(30) for one in concept_records(index, seed, informative)
    )
    records = Records(ap=rows.query("control == 'none'"), controls=rows.query("control != 'none'"))
    return judge(WEIGHTS_CLAIM, records, LABELS, "cr")


@pytest.mark.parametrize("seed", range(3))
def test_weights_that_only_lower_the_costs_pass_the_papers_test_but_not_the_controlled_one(seed):
    found = verdicts(seed, informative=False)
    assert found.published.verdict == "supported"
    assert found.controlled.verdict in ("undecided", "contradicted")


@pytest.mark.parametrize("seed", range(3))
def test_weights_that_mark_the_wrong_labels_pass_both(seed):
    found = verdicts(seed, informative=True)
    assert (found.published.verdict, found.controlled.verdict) == ("supported", "supported")
