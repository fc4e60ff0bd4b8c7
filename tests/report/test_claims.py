import numpy as np
import pytest
from scipy import stats

from tagsvm.report.claims import verdicts
from tagsvm.report.statistics import Estimate, holm, paired
from tagsvm.report.tables.gains import gains_table
from tests.report import made_up

BY_KEY = {claim.key: claim for claim in verdicts.CLAIMS}
CONTROLLED = ["weights", "noise", "kernel", "size"]


def judge(key, labels=made_up.LABELS, similarity="cr", **tables):
    return verdicts.judge(BY_KEY[key], made_up.records(**tables), labels, similarity)


def both(found):
    return found.published.verdict, found.controlled.verdict


def gain_where(condition):
    """`by_costs` is the part of the gain that the class means have too."""

    def tables(by, by_costs=0, **grid):
        def ap(row):
            gain = by_costs if row.get("control") == "class_mean" else by
            return 0.2 + gain * (row["method"] != "svm" and condition(row))

        return {"ap": made_up.aps(ap, **grid), "controls": made_up.controls(ap, **grid)}

    return tables


def best_fits(by):
    best = {("relevant", "gaussian"), ("non_relevant", "gamma")}
    return {"concepts": made_up.diagnostics(lambda *fit: 0.3 - by * (fit in best))}


# Tables in which a claim's effect has the size `by`.
EFFECTS = {
    "similarity": lambda by: {"tag_ap": made_up.tag_aps(lambda row: 0.3 + by * (row["metric"] == "cr"))},
    "equation": lambda by: {"tag_ap": made_up.tag_aps(lambda row: 0.3 + by)},
    "fits": best_fits,
    "lambda": lambda by: {"concepts": made_up.diagnostics(shift=0.15 - by)},
    "weights": gain_where(lambda row: True),
    "noise": gain_where(lambda row: row["selection"] != "top_bottom"),
    "kernel": gain_where(lambda row: row["kernel"] == "linear"),
    "size": gain_where(lambda row: row["n"] == 200),
    "cross_domain": lambda by: {"cross_domain_baseline": made_up.detectors(lambda row: 0.2 - by)},
}


@pytest.mark.parametrize("key", BY_KEY)
@pytest.mark.parametrize(("by", "verdict"), [(0.05, "supported"), (-0.05, "contradicted"), (0, "undecided")])
def test_each_verdict_goes_every_way(key, by, verdict):
    found = judge(key, **EFFECTS[key](by))
    assert found.published.verdict == verdict
    assert (found.controlled.verdict if found.controlled else None) == (
        verdict if key in CONTROLLED else None
    )


@pytest.mark.parametrize("key", CONTROLLED)
def test_a_gain_that_the_class_means_share_is_not_the_weights(key):
    assert both(judge(key, **EFFECTS[key](0.05, by_costs=0.05))) == ("supported", "undecided")


def test_weights_must_also_beat_the_plain_svm_at_lower_costs():
    controls = made_up.controls(lambda row: 0.28 if row["control"] == "q_pos_2" else 0.21)
    found = judge("weights", ap=EFFECTS["weights"](0.05)["ap"], controls=controls)
    assert both(found) == ("supported", "contradicted")
    assert found.published.sentence == (
        "The weights change the plain SVM's MAP of 0.200 by +0.050 (s-SVM) and +0.050 (p-SVM)."
    )
    assert "+0.040 (p-SVM) against their class means" in found.controlled.sentence
    assert "−0.030 (p-SVM) against the best plain SVM (Q+ = 2)" in found.controlled.sentence


def test_more_help_that_equal_sizes_remove_is_not_owed_to_noise():
    tables = gain_where(lambda row: row["selection"] != "top_bottom" and row.get("sizes") != "equal")(0.05)
    found = judge("noise", **tables)
    assert both(found) == ("supported", "undecided")
    assert "+25.0% with Gaussian selection (30.0% wrong)" in found.published.sentence


def test_less_harm_is_not_more_help():
    ap = made_up.aps(
        lambda row: 0.2 - (row["method"] != "svm") * (0.01 if row["kernel"] == "linear" else 0.05)
    )
    finding = judge("kernel", ap=ap).published
    assert [one.sign for one in finding.estimates.values()] == [1]
    assert (finding.verdict, finding.remark) == ("undecided", "Doing less harm is not helping more.")


def with_errors(uniform, gaussian, top_bottom=0.1675):
    errors = {"top_bottom": top_bottom, "uniform": uniform, "gaussian": gaussian}
    tables = EFFECTS["noise"](0.05).items()
    return {kind: one.assign(label_error=one["selection"].map(errors)) for kind, one in tables}


@pytest.mark.parametrize("error", [0.1676, 0.1])
def test_no_verdict_on_noise_where_labels_are_no_noisier(error):
    found = judge("noise", **with_errors(error, error))
    assert both(found) == ("not tested", "not tested")
    assert found.published.sentence.startswith("The premise fails")


def test_noise_must_rise_over_concepts_not_in_one_alone():
    ap = with_errors(0.1675, 0.1675)["ap"]
    ap.loc[(ap["concept"] == "c0") & (ap["selection"] != "top_bottom"), "label_error"] = 0.9
    assert judge("noise", ap=ap).published.verdict == "not tested"


def test_a_selection_that_is_no_noisier_is_left_out():
    finding = judge("noise", **with_errors(0.1676, 0.3)).published
    assert [label.split()[0] for label in finding.estimates] == ["Gaussian"]
    assert "left out" in finding.remark


def test_noise_that_cannot_be_measured_is_said_to_be_unchecked():
    finding = judge("noise", **with_errors(np.nan, np.nan, np.nan)).published
    assert finding.verdict == "supported" and "too few true labels" in finding.remark


def test_no_verdict_on_n_where_it_adds_no_positive():
    tables = {kind: one.assign(positives=50) for kind, one in EFFECTS["size"](-0.05).items()}
    found = judge("size", **tables)
    assert both(found) == ("not tested", "not tested")
    assert "to 0 of the 36 training sets" in found.published.sentence


def test_only_the_sets_that_grow_decide_on_n():
    ap = gain_where(lambda row: row["n"] == (200 if row["selection"] == "uniform" else 100))(0.05)["ap"]
    assert judge("size", ap=ap).published.verdict == "contradicted"
    ap.loc[ap["selection"] != "uniform", "positives"] = 50
    assert judge("size", ap=ap).published.verdict == "supported"


def test_shifts_over_the_range_of_lambda_do_not_cancel():
    concepts = made_up.diagnostics(shift=0.01).assign(mean_threshold_shift=0, mean_threshold_shift_size=0.6)
    assert judge("lambda", concepts=concepts).published.verdict == "contradicted"


@pytest.mark.parametrize(("rival", "verdict"), [(0.4, "contradicted"), (0.35, "undecided")])
def test_one_comparison_can_spoil_a_claim(rival, verdict):
    tag_ap = made_up.tag_aps(lambda row: {"cr": 0.35, "mi": rival}.get(row["metric"], 0.1))
    assert judge("similarity", tag_ap=tag_ap).published.verdict == verdict


def test_seeds_do_not_count_as_concepts():
    found = judge("weights", **EFFECTS["weights"](0.1, concepts=4, seed=range(5)))
    assert found.published[:2] == ("not tested", "This needs 5 concepts, and has 4.")


@pytest.mark.parametrize(
    ("key", "grid", "needs"),
    [
        ("noise", {"selection": ["uniform", "gaussian"]}, "top and bottom"),
        ("noise", {"selection": ["top_bottom"]}, "a noisier selection"),
        ("kernel", {"kernel": ["linear"]}, "both kernels"),
        ("size", {"n": [100]}, "two values of N"),
        ("weights", {"method": ["svm"]}, "its weights"),
    ],
)
def test_a_claim_that_the_grid_cannot_test_says_what_it_needs(key, grid, needs):
    found = judge(key, ap=made_up.aps(**grid))
    assert both(found) == ("not tested", "not tested")
    assert needs in found.published.sentence and needs in found.controlled.sentence


def test_without_controls_only_the_papers_test_is_made():
    found = judge("weights", ap=EFFECTS["weights"](0.05)["ap"], controls=made_up.controls()[:0])
    assert both(found) == ("supported", "not tested")


@pytest.mark.parametrize("key", ["similarity", *CONTROLLED, "cross_domain"])
def test_added_methods_change_no_verdict(key):
    def ap(row):
        return 0.9 if "mine0" in row.values() else 0.2

    grid = {"method": [*made_up.METHODS, "mine0"], "selection": [*made_up.SELECTIONS, "mine0"]}
    tables = {
        "tag_ap": made_up.tag_aps(lambda row: 0.1 + ap(row), metric=[*made_up.METRICS, "mine0"]),
        "ap": made_up.aps(ap, **grid),
        "controls": made_up.controls(ap, **grid),
        "cross_domain": made_up.aps(ap, n=[100], kernel=["nonlinear"], **grid),
    }
    level = made_up.tag_aps(lambda row: 0.1 + 0.2)
    assert judge(key, made_up.labels(["mine0"]), **tables) == judge(key, tag_ap=level)


def test_scores_from_an_added_similarity_test_nothing_that_follows_from_them():
    judged = verdicts.judge_all(made_up.records(), made_up.labels(["mine0"]), "mine0")
    tested = [one.claim.key for one in judged.verdicts if one.published.verdict != "not tested"]
    assert tested == ["similarity", "equation"]


def test_a_pool_without_labels_is_judged_on_the_labelled_images():
    tag_ap = EFFECTS["similarity"](0.05)["tag_ap"].assign(ap=np.nan, ap_eq14=np.nan)
    assert judge("similarity", tag_ap=tag_ap).published.verdict == "supported"


@pytest.mark.parametrize("count", [5, 14, 81])
def test_the_paired_test_is_scipys(count):
    first, second = np.random.default_rng(count).normal([[0.3], [0]], 1, (2, count))
    expected = stats.ttest_rel(first, second)
    found = paired([*(first - second), np.nan])
    assert found == pytest.approx(
        (count, np.mean(first - second), *expected.confidence_interval(), expected.pvalue)
    )


def test_rounding_noise_is_no_difference():
    assert paired(np.zeros(10)).p == 1
    assert paired(np.full(10, 1e-17)).sign == 0


def test_holm_by_hand():
    corrected = holm([Estimate(9, 1, p=p) for p in (0.04, np.nan, 0.01, 0.03, 0.6)])
    assert [one.p for one in corrected] == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.6], nan_ok=True)


def test_gains_are_corrected_over_the_whole_data_set():
    def in_cell(row):
        return (row["n"], row["selection"], row["kernel"], row["method"]) == (
            200,
            "uniform",
            "linear",
            "p_svm",
        )

    ap = made_up.aps(lambda row: 0.2 + 0.01 * in_cell(row))
    row = gains_table(ap, made_up.LABELS).rows[8]
    cell = ap.query("n == 200 and selection == 'uniform' and kernel == 'linear'").groupby("method")["ap"]
    raw = stats.ttest_rel(cell.get_group("p_svm"), cell.get_group("svm")).pvalue
    assert (row.section, row.cells[0]) == ("mine, N = 200", "Uniform, linear")
    assert row.cells[-1].value / raw == pytest.approx(24)
