"""An exported model gives, through `search`, the AP that the study measured."""

import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import tagsvm
from tests.studies import EXAMPLE_PLUGIN, read_result, run_in_process, tiny_config, write_tiny


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_tiny(folder := tmp_path_factory.mktemp("export"))
    baselines = ["refined", "logistic", "neighbour_voting", "ceiling"]
    run_in_process(
        folder, tiny_config(baselines=baselines, plugins=[str(EXAMPLE_PLUGIN)], seeds=[0, 1]), "ap"
    )
    return folder


@pytest.mark.parametrize(
    ("wanted", "row"),
    [
        ({}, {"selection": "top_bottom", "kernel": "nonlinear", "method": "s_svm", "seed": 0}),
        ({"selection": "uniform", "kernel": "linear", "method": "p_svm", "seed": 1}, {}),
        ({"selection": "top_random", "kernel": "nonlinear", "method": "power_svm", "seed": 1}, {}),
        *(
            ({"method": name, "seed": 0}, {})
            for name in ("refined", "logistic", "neighbour_voting", "nearest_mean")
        ),
    ],
)
def test_search_gives_the_studys_ap(folder, tmp_path, wanted, row):
    tagsvm.export(folder / "results", "tree", **wanted).save(tmp_path / "tree.h5")
    hits = tagsvm.search(tmp_path / "tree.h5", folder / "tiny")
    table = pd.read_csv(folder / "tiny/images.csv", dtype=str, keep_default_na=False).query("split == 'test'")
    truth = table["labels"].str.split().map(lambda labels: "tree" in labels)
    found = average_precision_score(truth, pd.Series(hits.scores, hits.ids)[table["id"]])
    records = pd.concat([read_result(folder), read_result(folder, "baselines.csv")]).query(
        "concept == 'tree'"
    )
    for key, value in (wanted | row).items():
        records = records[records[key] == value]
    assert found == pytest.approx(records["ap"].iloc[0], abs=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"concept": "tre"}, "concept 'tre'. Did you mean 'tree'"),
        ({"concept": "tree", "n": 41}, "n '41'. Did you mean '40'"),
        ({"concept": "tree", "method": "refined", "kernel": "linear"}, "kernel 'linear'. Leave it out"),
    ],
)
def test_a_model_that_the_study_lacks_is_named(folder, arguments, message):
    with pytest.raises(tagsvm.InputError, match=message):
        tagsvm.export(folder / "results", **arguments)


def test_a_folder_without_a_study_is_named(tmp_path):
    with pytest.raises(tagsvm.InputError, match="holds no models"):
        tagsvm.export(tmp_path, "tree")
