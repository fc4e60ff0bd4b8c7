import json

import pytest
import yaml

from devtools.plans import planned_jobs
from devtools.settings_page import reference_files
from tagsvm.errors import InputError
from tagsvm.study.settings.model import Settings
from tagsvm.study.settings.validation import checked_settings
from tests.studies import ROOT, snakemake, tiny_config


def test_config_yaml_holds_the_defaults():
    assert checked_settings(yaml.safe_load((ROOT / "config.yaml").read_text())) == Settings()


@pytest.mark.parametrize(
    "path", sorted((ROOT / "workflow/examples").glob("*.yaml")), ids=lambda path: path.name
)
def test_examples_are_valid(path):
    assert checked_settings(yaml.safe_load(path.read_text()), [path]) != Settings()


def test_the_schema_and_the_settings_page_are_current():
    for path, content in reference_files().items():
        read = json.loads if path.endswith(".json") else str
        assert read((ROOT / path).read_text()) == read(content), "run python -m devtools.settings_page"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"seed": [1]}, "unknown key 'seed'. Did you mean 'seeds'"),
        ({"svm": {"qpos": 1}}, "svm: unknown key 'qpos'. Did you mean 'q_pos'"),
        ({"svm": {"q_pos": 0}}, "svm.q_pos: .* greater than 0"),
        ({"svm": {"q_pos": True}}, "svm.q_pos: should be a number"),
        ({"results_dir": 2024.10}, "results_dir: should be a path in quotes"),
        ({"svm": {"width": "nan"}}, "svm.width"),
        ({"seeds": []}, "seeds: .* at least 1"),
        ({"selections": ["gausian"]}, "selections: .* Did you mean 'gaussian'"),
        ({"relevance": {"corpus": "file"}}, "corpus_file"),
        ({"datasets": ["nus-wide"]}, "datasets: .* Did you mean 'nuswide'"),
        ({"nuswide": {"features": {"CM5": "rbf"}}}, "nuswide.features: .* Did you mean 'CM55'"),
        ({"collections": {"mine": {"sizes": [5]}}}, "collections.mine.path: is missing"),
        ({"collections": {"../x": {"path": "x"}}}, "collections"),
        ({"results_dir": "results/{q}"}, "results_dir: cannot hold braces"),
        ({"downloads": {"sources": {"tag.zip": []}}}, "Did you mean 'tags.zip'"),
        ({"cross_domain": {"models": "vireo"}}, "cross_domain: name the common concepts"),
        ({"svm.q_pos": 2}, r"Write `svm: {q_pos: ...}`"),
        ({"relevance": {"similarity": "dice"}}, "relevance.similarity: 'dice' is unknown"),
        ({"baselines": ["logistics"]}, "baselines: .* Did you mean 'logistic'"),
        ({"options": {"logistic": {"c": 1}}}, "options: 'logistic' is unknown"),
        ({"baselines": "logistic", "options": {"logistic": {"C": 1}}}, "options.logistic: 'C' is unknown"),
        (
            {"baselines": "logistic", "options": {"logistic": {"c": "high"}}},
            "options.logistic.c: .* not 'high'",
        ),
        ({"plugins": ["mine.py"]}, "mine.py: no such file"),
        ({"sweep": {}}, "nothing to sweep"),
        ({"sweep": {"svm.qpos": [1]}}, "sweep .*\\n.* Did you mean 'q_pos'"),
        ({"sweep": {"svm.q_pos": [1, -1]}}, "svm.q_pos: .* greater than 0"),
        ({"sweep": {"results_dir": ["a", "b"]}}, "sweep: 'results_dir' changes no row"),
        ({"concepts": ["corals"]}, "concepts: .* Did you mean 'coral'"),
        ({"mirflickr": {"sizes": [50_000]}}, "mirflickr.sizes: .* 40.0 GB"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, config, message):
    with pytest.raises(InputError, match=message):
        planned_jobs(tmp_path, config, "sweep" if "sweep" in config else "all")


def test_values_as_snakemake_and_yaml_deliver_them():
    settings = checked_settings(
        {"svm": {"q_pos": "1e-3"}, "seeds": 3, "relevance": {"wordnet": "false"}, "collections": None}
        | {"nuswide": {"features": {"CH": "chi2", "WT": None}, "sizes": ["10", 10]}}
    )
    assert (settings.svm.q_pos, settings.seeds, settings.relevance.wordnet) == (0.001, [3], False)
    assert (settings.nuswide.features, settings.nuswide.sizes) == ({"CH": "chi2"}, [10])


def test_null_from_the_command_line_is_null():
    settings = checked_settings({"nuswide": {"features": {"CH": "chi2", "WT": "null"}, "terms": "~"}})
    assert (settings.nuswide.features, settings.nuswide.terms) == ({"CH": "chi2"}, None)


def test_plain_snakemake_refuses_the_options_that_it_would_drop(collection):
    done = snakemake(
        collection, tiny_config(), "-n", "--config", "seeds=[1]", "-C", "refined=true", check=False
    )
    assert done.returncode != 0
    assert "all but the last --config" in done.stdout


def test_a_tilde_is_the_home_folder(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    cross = {"models": "~/x", "feature_file": "~/x", "target": "nuswide", "concepts": {"dog": "dog.model"}}
    settings = checked_settings(
        {"results_dir": "~/x", "data_dir": "~/x", "relevance": {"corpus": "file", "corpus_file": "~/x"}}
        | {"collections": {"mine": {"path": "~/x", "terms": "~/x"}}, "cross_domain": cross}
    )
    assert settings.model_dump_json().count('"/home/me/x"') == 7


@pytest.mark.parametrize("line", ["svm: {q_neg: 2}", "seeds: [1, 010]", "results_dir: 12:30"])
def test_what_yaml_would_misread_is_refused(tmp_path, line):
    (path := tmp_path / "study.yaml").write_text(f"svm: {{q_pos: 0.5}}\n{line}\n")
    with pytest.raises(InputError, match="line 2"):
        checked_settings({}, [path])


def test_a_wrong_setting_stops_snakemake_before_any_job(collection):
    done = snakemake(collection, tiny_config(svm={"qpos": 2}), check=False)
    assert done.returncode != 0
    assert "study.yaml" in done.stdout
    assert "Did you mean 'q_pos'" in done.stdout
    assert "Traceback" not in done.stdout
    assert not (collection / "results").exists()
