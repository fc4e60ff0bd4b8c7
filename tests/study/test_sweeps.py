"""A sweep's cells equal those of separate runs."""

import shutil
from collections import Counter
from itertools import product

import pandas as pd
import pytest

from devtools.plans import planned_jobs
from tests.studies import EXAMPLE_PLUGIN, read_result, run_in_process, snakemake, tiny_config, write_tiny


def separately(collection, name, config):
    shutil.copytree(collection / "tiny", collection / name / "tiny")
    run_in_process(collection / name, config, "ap")
    return read_result(collection / name)


def test_a_grid_equals_separate_runs(tmp_path):
    write_tiny(collection := tmp_path, concepts=6)
    config = tiny_config(selections=["uniform"], svm={"kernels": ["linear"]})
    grid = {"svm.q_pos": [1, 2.5], "relevance.similarity": ["cr", "mi"]}
    snakemake(collection, config | {"sweep": grid}, "sweep", "all")
    swept = read_result(collection, "sweep.csv")
    assert set(swept.columns[-2:]) == set(grid)
    for q_pos, similarity in product([1, 2.5], ["cr", "mi"]):
        changed = tiny_config(selections=["uniform"], svm={"kernels": ["linear"], "q_pos": q_pos})
        changed["relevance"]["similarity"] = similarity
        own = swept[(swept["svm.q_pos"] == q_pos) & (swept["relevance.similarity"] == similarity)]
        expected = separately(collection, f"{q_pos}{similarity}", changed)
        pd.testing.assert_frame_equal(own.iloc[:, :-2].reset_index(drop=True), expected, check_exact=True)
    assert read_result(collection, "tables/sweep.csv").filter(regex=r"\bp$").notna().any(axis=None)
    assert (collection / "results/figures/sweep.png").exists()


@pytest.mark.parametrize(
    ("sweep", "scored", "selected", "trained"),
    [
        ({"svm.q_pos": [1, 2, 5]}, 1, 2, 12),
        ({"svm": {"width": [1, 2, 3]}}, 1, 2, 8),
        ({"uniform.bins": [5, 10], "svm.q_neg": [1, 2]}, 1, 3, 12),
        ({"relevance.similarity": ["cr", "mi"]}, 2, 4, 8),
        ({"collections.tiny.sizes": [20, 40]}, 1, 4, 8),
    ],
)
def test_what_a_sweep_leaves_alone_is_shared(collection, sweep, scored, selected, trained):
    jobs = Counter(job.stage.rule for job in planned_jobs(collection, tiny_config(sweep=sweep), "sweep"))
    assert [jobs[rule] for rule in ("stem_tags", "score_tags", "select", "train")] == [
        1,
        scored,
        selected,
        trained,
    ]


@pytest.mark.parametrize(
    "sweep",
    [
        {"options.power_svm.exponent": [0.5, 2]},
        {"collections.tiny.features": [{"shape": "rbf"}, {"colour": "chi2"}]},
        {"collections.tiny.sizes": [20, 40]},
        {"selections": ["uniform", "gaussian"]},
    ],
    ids=lambda sweep: next(iter(sweep)),
)
def test_any_setting_that_shapes_a_result_can_be_swept(collection, monkeypatch, sweep):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    config = tiny_config(svm={"kernels": ["linear"]}, plugins=[str(EXAMPLE_PLUGIN)], sweep=sweep)
    run_in_process(collection, config, "sweep")
    assert read_result(collection, "sweep.csv").groupby(list(sweep))["ap"].mean().nunique() == 2


def test_a_baselines_option_is_swept_in_the_records_and_the_table(collection):
    config = tiny_config(svm={"kernels": ["linear"]}, baselines=["logistic"])
    run_in_process(collection, config | {"sweep": {"options.logistic.c": [1e-5, 100]}}, "sweep")
    maps = (
        read_result(collection, "sweep.csv")
        .query("method == 'logistic'")
        .groupby("options.logistic.c")["ap"]
        .mean()
    )
    assert maps.nunique() == 2
    assert all(f"{one:.4f}" in (collection / "results/tables/sweep.md").read_text() for one in maps)


def test_sensitivity_matches_a_study_with_that_choice(collection, monkeypatch):
    changes = [("uniform.bins", 10), ("diagnostics.histogram_bins", 25)]
    monkeypatch.setattr("tagsvm.study.settings.variants._open_choices", lambda _: changes)
    for target in ("ap", "sensitivity"):
        run_in_process(collection, tiny_config(), target)
    (row,) = read_result(collection, "tables/sensitivity.csv").to_dict("records")
    divergences = read_result(collection, "tables/sensitivity_diagnostics.csv")[
        "Divergence, relevant Gaussian"
    ]
    before = read_result(collection).query("selection == 'uniform' and method == 'svm'")["ap"].mean()
    for target in ("ap", "table3"):
        run_in_process(
            collection, tiny_config(uniform={"bins": 10}, diagnostics={"histogram_bins": 25}), target
        )
    after = read_result(collection).query("selection == 'uniform' and method == 'svm'")["ap"].mean()
    assert (row["Choice"], row["Change in MAP Tags"]) == ("uniform.bins = 10", 0)
    assert row["Change in MAP SVM"] == pytest.approx(after - before) != 0
    table3 = read_result(collection, "tables/table3.csv")["Mean divergence relevant"]
    assert divergences[0] != divergences[1] == table3[0]


def test_the_report_keeps_a_current_sweep_and_removes_an_outdated_one(collection, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    config = tiny_config(selections=["uniform"], svm={"kernels": ["linear"]}, sweep={"svm.q_pos": [1, 5]})
    for target in ("sweep", "all"):
        run_in_process(collection, config, target)
    assert (collection / "results/sweep.csv").exists()
    run_in_process(collection, config | {"seeds": [1]})
    assert not list(collection.glob("results/**/sweep.*"))
