import numpy as np
import pytest
from scipy import stats

from tagsvm.report.claims import CLAIMS, judge
from tagsvm.report.statistics import Estimate, holm, paired
from tagsvm.report.tables.findings import gains_table
from tests.report import made_up

BY_KEY = {claim.key: claim for claim in CLAIMS}


def gain_where(condition):
    return lambda by: {"ap": made_up.aps(lambda row: 0.2 + by * (row["method"] != "svm" and condition(row)))}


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
    "cross_domain": lambda by: {"baseline": made_up.baseline(0.2 - by)},
}


@pytest.mark.parametrize("key", BY_KEY)
@pytest.mark.parametrize(("by", "verdict"), [(0.05, "supported"), (-0.05, "contradicted"), (0, "undecided")])
def test_each_verdict_goes_every_way(key, by, verdict):
    finding = judge(BY_KEY[key], made_up.results(**EFFECTS[key](by)))
    assert (finding.verdict, finding.tested) == (verdict, True)


@pytest.mark.parametrize(("rival", "verdict"), [(0.4, "contradicted"), (0.35, "undecided")])
def test_one_comparison_can_spoil_a_claim(rival, verdict):
    tag_ap = made_up.tag_aps(lambda row: {"cr": 0.35, "mi": rival}.get(row["metric"], 0.1))
    finding = judge(BY_KEY["similarity"], made_up.results(tag_ap=tag_ap))
    assert finding.verdict == verdict
    assert finding.reason.startswith("3 for, 1 ")


def test_seeds_do_not_count_as_concepts():
    ap = made_up.aps(lambda row: 0.2 + 0.1 * (row["method"] != "svm"), concepts=4, seed=range(5))
    finding = judge(BY_KEY["weights"], made_up.results(ap=ap))
    assert (finding.verdict, finding.reason) == ("undecided", "needs 5 concepts")


@pytest.mark.parametrize(
    ("key", "grid"),
    [("noise", {"selection": ["uniform"]}), ("kernel", {"kernel": ["linear"]}), ("size", {"n": [100]})],
)
def test_a_claim_that_the_grid_cannot_test_says_what_it_needs(key, grid):
    finding = judge(BY_KEY[key], made_up.results(ap=made_up.aps(**grid)))
    assert (finding.verdict, finding.reason) == ("undecided", f"needs {BY_KEY[key].needs}")


def test_a_pool_without_labels_is_judged_on_the_labelled_images():
    tag_ap = EFFECTS["similarity"](0.05)["tag_ap"].assign(ap=np.nan, ap_eq14=np.nan)
    assert judge(BY_KEY["similarity"], made_up.results(tag_ap=tag_ap)).verdict == "supported"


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
    row = gains_table([made_up.results(ap=ap)]).rows[8]
    cell = ap.query("n == 200 and selection == 'uniform' and kernel == 'linear'").groupby("method")["ap"]
    raw = stats.ttest_rel(cell.get_group("p_svm"), cell.get_group("svm")).pvalue
    assert (row.section, row.cells[0]) == ("mine, N = 200", "Uniform, linear")
    assert row.cells[-1].value / raw == pytest.approx(24)
