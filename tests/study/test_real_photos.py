"""The study on real photos, against the figures of an independent implementation on stock scikit-learn."""

import pytest

from tests.studies import read_result, run_in_process

TAG_MAP = {
    "brown": [0.3421, 0.3257, 0.1435, 0.3360, 0.3354],
    "tags": [0.3955, 0.3944, 0.3295, 0.4118, 0.4094],
}
DETECTOR_MAP = {
    ("top_bottom", "linear"): [0.1322, 0.1340, 0.1313],
    ("top_bottom", "nonlinear"): [0.1821, 0.1780, 0.1785],
    ("uniform", "linear"): [0.1216, 0.1314, 0.1244],
    ("uniform", "nonlinear"): [0.1700, 0.1718, 0.1724],
    ("gaussian", "linear"): [0.1011, 0.1187, 0.1071],
    ("gaussian", "nonlinear"): [0.1366, 0.1673, 0.1524],
}
LEAST_GAIN = {("uniform", "linear"): 0.005, ("gaussian", "linear"): 0.01, ("gaussian", "nonlinear"): 0.02}


@pytest.fixture
def study(real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(real_data / "nltk_data"))

    def run(name, target, own=None, **settings):
        collections = {"real": {"path": str(real_data / name), **(own or {})}}
        run_in_process(
            tmp_path,
            {"results_dir": "results", "datasets": ["real"], "collections": collections, **settings},
            target,
        )
        return tmp_path

    return run


def test_tag_ranking(study):
    for corpus, expected in TAG_MAP.items():
        results = read_result(study("mirflickr-tags", "tags", relevance={"corpus": corpus}), "tag_ap.csv")
        found = results.groupby("metric")["ap"].mean()[["mi", "mmi", "pmi", "mpmi", "cr"]]
        assert found.tolist() == pytest.approx(expected, abs=0.005)


def test_detectors(study):
    features = {"colour_histogram": "chi2", "edge_histogram": "chi2", "colour_moments": "rbf"}
    results = read_result(
        study(
            "mirflickr-10k",
            "ap",
            {"sizes": [500], "features": features},
            seeds=list(range(5)),
            controls=False,
        )
    )
    found = results.pivot_table("ap", ["selection", "kernel"], "method")[["svm", "s_svm", "p_svm"]]
    for cell, expected in DETECTOR_MAP.items():
        assert found.loc[cell].tolist() == pytest.approx(expected, abs=0.012)
    for cell, least in LEAST_GAIN.items():
        assert found.loc[cell, "s_svm"] - found.loc[cell, "svm"] >= least
