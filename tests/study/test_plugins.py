"""One file adds methods to a study."""

import re
import shutil
from importlib import metadata

import pandas as pd
import pytest

from devtools.plans import planned_jobs
from tagsvm.errors import InputError
from tagsvm.study.digests import code_files, libraries
from tests.studies import (
    EXAMPLE_PLUGIN,
    jobs_of,
    read_result,
    rules_of,
    run_in_process,
    tiny_config,
    write_tiny,
)

PLAIN = tiny_config(svm={"kernels": ["linear"]}, controls=True)
CONFIG = PLAIN | {"plugins": ["mine.py"]}
HEADER = "import numpy as np\nfrom tagsvm.plugins import *\n"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    write_tiny(folder := tmp_path_factory.mktemp("plugins"), concepts=6)
    shutil.copy(EXAMPLE_PLUGIN, folder / "mine.py")
    run_in_process(folder, CONFIG)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


def computed(folder, jobs):
    logs = [(folder / job.fill(job.stage.log)).read_text() for job in jobs]
    return {int(re.search(r"computed (\d+)", log)[1]) for log in logs}


def test_the_example_appears_in_the_records_tables_and_tests(finished):
    ap = read_result(finished)
    assert set(ap["method"]) == {"svm", "s_svm", "p_svm", "power_svm", "nearest_mean"}
    assert set(ap["selection"].dropna()) == {"top_bottom", "uniform", "top_random"}
    assert (ap.groupby("method")["ap"].mean() > ap["prior"].mean()).all()
    tags = read_result(finished, "tag_ap.csv").groupby("metric")["ap"].mean()
    assert tags[["dice", "tag_share"]].min() > 2 * ap["prior"].mean()
    for table, labels in {
        "map_tiny_n40": ["Power SVM", "Top and random"],
        "gains": ["Power SVM", "Top and random"],
        "controls": ["Power SVM"],
        "table2": ["Dice", "Share of tags"],
        "similarities": ["Dice", "Share of tags"],
        "baselines": ["Nearest mean"],
    }.items():
        assert all(label in (finished / f"results/tables/{table}.md").read_text() for label in labels), table


def test_added_methods_change_no_verdict_and_no_other_ap(finished, folder, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *_, **__: None)
    run_in_process(folder, PLAIN)
    for name in ("tables/claims.csv", "tables/verdicts.csv"):
        pd.testing.assert_frame_equal(read_result(folder, name), read_result(finished, name))
    built_in = read_result(finished).query("selection != 'top_random' and method.str.fullmatch('(._)?svm')")
    assert read_result(folder)["ap"].tolist() == built_in["ap"].tolist()


def test_an_edit_retrains_only_the_edited_method(folder):
    (folder / "mine.py").write_text(
        (folder / "mine.py").read_text().replace("** exponent", "** (2 * exponent)")
    )
    ran = run_in_process(folder, CONFIG, "ap")
    assert not rules_of(ran) & {"prepare_images", "stem_tags", "score_tags", "fit_distributions"}
    assert computed(folder, jobs_of(ran, "train")) == {6 * 2}  # the weighting and its control
    by_method = read_result(folder).pivot_table("ap", ["concept", "selection"], "method")
    assert by_method["power_svm"].tolist() == by_method["s_svm"].tolist()


def test_an_option_reaches_the_method_and_a_scorer_can_feed_the_detectors(folder):
    config = CONFIG | {"options": {"power_svm": {"exponent": "0"}}, "relevance": dict(CONFIG["relevance"])}
    config["relevance"]["similarity"] = "tag_share"
    before = read_result(folder)
    run_in_process(folder, config, "ap")
    by_method = read_result(folder).pivot_table("ap", ["concept", "selection"], "method")
    assert by_method["power_svm"].tolist() == by_method["svm"].tolist()
    assert (
        read_result(folder).query("method == 'svm'")["ap"].mean()
        != before.query("method == 'svm'")["ap"].mean()
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1", "holds no method"),
        ("x = 1 / 0", "mine.py, line 3: ZeroDivisionError"),
        ("def f(:", r"SyntaxError.*line 3"),
        ("@weighting\ndef f(pool, rows): pass", "line 3: .* needs a label"),
        ("@weighting('X')\ndef s_svm(pool, rows): pass", "the name 's_svm' is taken"),
        ("@selection('X')\ndef MySet(pool, n, order): pass", "'MySet' cannot name a method"),
    ],
)
def test_a_faulty_file_is_named_before_any_job(collection, code, message):
    (collection / "mine.py").write_text(HEADER + code)
    with pytest.raises(InputError, match=message):
        planned_jobs(collection, CONFIG)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "@weighting('X')\ndef f(pool, rows): return pool.scores",
            r"weighting 'f' must return shape \(\d+,\)",
        ),
        ("@weighting('X')\ndef f(pool, rows): return -np.ones(len(rows))", "'f' returned a negative weight"),
        ("@weighting('X')\ndef f(pool, rows): return rows * np.nan", "'f' returned NaN"),
        ("@weighting('X')\ndef f(pool, rows): pool.scores[:] = 0", "read-only"),
        ("@selection('X')\ndef f(pool, n, order): return pool.positive", "'f' must return row numbers"),
        ("@recipe('X')\ndef f(pool, concepts): return {}", "'f' must return a model for each concept"),
    ],
)
def test_a_wrong_return_value_names_the_method(collection, code, message):
    (collection / "mine.py").write_text(HEADER + code)
    with pytest.raises(ValueError, match=message):
        run_in_process(collection, CONFIG, "ap")


def test_options_from_the_command_line_and_a_name_that_the_controls_use(collection):
    (collection / "mine.py").write_text(
        HEADER + "@selection('E')\ndef equal(pool, n, order, *, flip=None, shift=None):\n"
        "    assert (flip, shift) == (False, -0.5)\n    return order[: 2 * n]\n"
    )
    run_in_process(collection, CONFIG | {"options": {"equal": {"flip": "false", "shift": "-0.5"}}}, "ap")
    assert "equal" in set(read_result(collection)["selection"])


def test_whatever_a_plugin_imports_counts_in_its_digest(tmp_path):
    (plugin := tmp_path / "mine.py").write_text("import dateutil.parser as np\nfrom tagsvm import FuzzySVC\n")
    assert libraries(plugin)["dateutil"] == metadata.version("python-dateutil")
    assert "estimator.py" in {path.name for path in code_files(plugin)}
