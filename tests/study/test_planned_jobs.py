"""Changes every setting in turn, and checks which jobs that plans."""

import copy
import shutil
from functools import cache, reduce

import pytest
from snakemake.utils import update_config

from devtools.plans import planned_jobs
from devtools.settings_page import leaves
from tagsvm.data.collection.layout import DEFAULT_FEATURES
from tagsvm.data.official.inputs import new_run_id
from tagsvm.study.digests import code_files, step_file
from tagsvm.study.plan import behind
from tagsvm.study.settings.model import Settings
from tests.studies import EXAMPLE_PLUGIN, jobs_of, label_of, rules_of, tiny_config, write_tiny

BASE = tiny_config(
    datasets=["nuswide", "mirflickr", "tiny"],
    concepts=["coral", "tree", "sun", "house"],
    relevance={"corpus": "brown", "wordnet": True},
    selections=["top_bottom", "uniform", "gaussian"],
    collections={"other": {"path": "other"}, "third": {"path": "third"}},
    cross_domain={
        "target": "tiny",
        "source": "other",
        "features": ["shape"],
        "concepts": {"sun": "sun"},
        "size": 30,
    },
)
FROM_MODELS = {"cross_domain": {"source": None, "models": "models", "concepts": {"sun": "sun.model"}}}
WITH_25K = {"datasets": [*BASE["datasets"], "mirflickr25k"]}

TRAINING = {"train", "evaluate"}
SELECTION = {"select", *TRAINING}
SEED = {"fit_distributions", *SELECTION}
RELEVANCE = {"score_tags", "diagnose", *SEED}
WORDS = {"rank_tags", *RELEVANCE}
TERMS = {"expand_terms", *WORDS}
PREPARATION = {"prepare_images", "prepare_features", "stem_tags"}

# setting: its new value, the rules that compute anew, a part of each such job's name, and other changes
CHANGES = {
    "results_dir": ("elsewhere", {*TERMS, "cross_domain"}),
    "data_dir": ("elsewhere", {*PREPARATION, *TERMS, "build_corpus"}),  # downloads anew
    "datasets": (["tiny", "nuswide"], set()),
    "concepts": (["coral", "tree", "sun", "house", "zebra"], TERMS, "nuswide"),
    "seeds": ([0, 1], SEED, "seed1"),
    "relevance.similarity": ("mi", RELEVANCE),
    "relevance.corpus": ("brown_sentences", {"build_corpus", *WORDS}),
    "relevance.corpus_file": ("texts.txt", {"build_corpus", *WORDS}, "", {"relevance": {"corpus": "file"}}),
    "relevance.wordnet": (False, WORDS),
    "selections": (["gaussian", "uniform"], {"evaluate"}),
    "uniform.bins": (10, SELECTION, "uniform"),
    "uniform.refill": (True, SELECTION, "uniform"),
    "gaussian.bins": (10, SELECTION, "gaussian"),
    "gaussian.refill": (True, SELECTION, "gaussian"),
    "gaussian.over": ("probability", SELECTION, "gaussian"),
    "gaussian.mean": (0.4, SELECTION, "gaussian"),
    "gaussian.sd": (0.1, SELECTION, "gaussian"),
    "svm.q_pos": (1, {*TRAINING, "cross_domain"}, "", {"svm": {"q_neg": 5}}),
    "svm.q_neg": (2, {*TRAINING, "cross_domain"}),
    "svm.kernels": (["linear"], set()),
    "svm.width": (2, {*TRAINING, "cross_domain"}, "nonlinear"),
    "diagnostics.histogram_bins": (10, {"diagnose"}),
    "diagnostics.lambda_values": (10, {"diagnose"}),
    "diagnostics.lambda_span": (3, {"diagnose"}),
    "controls": (True, {"cut_to_equal_sizes", "train_equal_sizes", *TRAINING}),
    "baselines": (["logistic"], {"run_recipe"}, "logistic"),
    "refined": (True, {"run_recipe"}, "refined"),
    "plugins": ([str(EXAMPLE_PLUGIN)], {"rank_tags", "run_recipe", *SELECTION}),
    "options": ({"logistic": {"c": 2}}, {"run_recipe"}, "logistic", {"baselines": ["logistic"]}),
    "sweep": ({"svm.q_pos": [1, 2]}, set()),
    "report.pictures": (True, set()),
    "nuswide.sizes": ([2000, 77], SELECTION, "nuswide-*n77"),
    "nuswide.features": ({"CH": "rbf"}, TRAINING, "nuswide"),
    "nuswide.terms": ("terms.yaml", TERMS, "nuswide"),
    "mirflickr.sizes": ([2000, 77], SELECTION, "mirflickr-*n77"),
    "mirflickr.features": ({"edge_histogram": "chi2"}, TRAINING, "mirflickr-*nonlinear"),
    "mirflickr.terms": ("terms.yaml", TERMS, "mirflickr"),
    **{
        f"mirflickr25k.{key}": (value, {*PREPARATION, *TERMS, "extract_features"}, "mirflickr25k", WITH_25K)
        for key, value in {
            "sizes": [77],
            "features": {"colour_moments": "rbf"},
            "terms": "terms.yaml",
        }.items()
    },
    "collections.NAME.sizes": ([40, 77], SELECTION, "tiny-*n77"),
    "collections.NAME.features": ({"colour": "rbf"}, TRAINING, "tiny-*nonlinear"),
    "collections.NAME.terms": ("terms.yaml", {*TERMS, "cross_domain"}, "tiny"),
    "collections.NAME.path": ("third", {*PREPARATION, *WORDS, "cross_domain"}, "tiny"),
    "cross_domain.target": (
        "third",
        {*PREPARATION, *TERMS, "cross_domain"},
        "third",
        {"datasets": [*BASE["datasets"], "third"]},
    ),
    "cross_domain.source": ("third", {"prepare_images", "prepare_features", "cross_domain"}, "third"),
    "cross_domain.models": ("models", {"cross_domain"}, "", FROM_MODELS),
    "cross_domain.features": (["colour"], {"prepare_features", "cross_domain", *TRAINING}),
    "cross_domain.feature_file": (
        "texts.txt",
        {"prepare_features", "cross_domain", *TRAINING},
        "tiny",
        {"cross_domain": FROM_MODELS["cross_domain"] | {"features": []}},
    ),
    "cross_domain.concepts": ({"sun": "house"}, {"cross_domain"}),
    "cross_domain.size": (31, {"cross_domain", *SELECTION}, "n31"),
    "downloads.sources": ({"tags.zip": ["http://127.0.0.1/tags.zip"]}, None),
    "downloads.checksums": ({"tags.zip": ""}, set()),
    "downloads.timeout": (1, None),
    "downloads.retries": (1, None),
    "downloads.skip_missing": (True, set()),
}


@pytest.fixture(scope="module", autouse=True)
def no_installed_lexicons():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NLTK_DATA", raising=False)
        patch.setattr("tagsvm.data.official.inputs.NLTK_PREFIXES", ())
        # As if each plan were of the run that downloads the archives.
        patch.setattr("tagsvm.study.start.new_run_id", cache(new_run_id))
        yield


@pytest.fixture(scope="module")
def folder(tiny_study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("planned")
    for name in ("tiny", "other", "third"):
        shutil.copytree(tiny_study / "tiny", folder / name)
    with (folder / "third/images.csv").open("a") as table:
        table.write("\n")
    (folder / "terms.yaml").write_text("coral: [coral]\ntree: [tree]\nsun: [sun]\nhouse: [house]\n")
    (folder / "texts.txt").write_text("one\ntwo\n")
    (folder / "models").mkdir()
    (folder / "models/sun.model").write_text("")
    return folder


def made(job):
    return job.digest, job.outputs[0]


@pytest.fixture(scope="module")
def existing(folder):
    return {made(job) for job in planned_jobs(folder, BASE)}


def test_no_setting_is_left_out():
    schema = Settings.model_json_schema()
    assert set(CHANGES) == {name for name, _ in leaves(schema, schema)}


@pytest.mark.parametrize("setting", CHANGES)
def test_a_setting_plans_what_it_touches(folder, existing, setting):
    value, rules, part, others = (*CHANGES[setting], *("", {})[len(CHANGES[setting]) - 2 :])
    config = copy.deepcopy(BASE)
    update_config(config, copy.deepcopy(others))
    update_config(
        config,
        reduce(lambda inner, key: {key: inner}, setting.replace("NAME", "tiny").split(".")[::-1], value),
    )
    planned = [job for job in planned_jobs(folder, config) if made(job) not in existing]
    if rules is None:
        assert planned == []
        return
    computing = [job for job in planned if not job.stage.publishes and "download" not in job.stage.rule]
    assert rules_of(computing) == rules
    for job in computing:
        # One evaluation serves all selections, and the baseline is named after its target alone.
        rule = job.stage.rule
        if rule != "cross_domain" and not (rule == "evaluate" and part in BASE["selections"]):
            assert all(piece in job.name for piece in part.split("*")), job.name


def test_the_papers_grid_is_8046_fits_in_few_jobs(tmp_path):
    jobs = planned_jobs(tmp_path, {})
    sizes = [(job.settings.dataset, job.arguments["kernels"]) for job in jobs_of(jobs, "train")]
    assert sum(3 * len(dataset.terms) * len(kernels) for dataset, kernels in sizes) == 8046
    assert len(jobs) < 100
    assert max(job.stage.cost(job.settings).memory_mb for job in jobs) <= 4096


def test_the_tag_experiments_need_no_features(tmp_path):
    jobs = planned_jobs(tmp_path, {}, "tags")
    assert "rank_tags" in rules_of(jobs)
    assert not rules_of(jobs) & {"prepare_features", "train"}
    assert {job.settings.wildcards["part"] for job in jobs_of(jobs, "download_archives")} == {"tags"}


def test_the_papers_tables_have_targets_that_need_only_their_own_part(tmp_path):
    assert rules_of(planned_jobs(tmp_path, {}, "table8")) == {"write_settings"}
    for target, start in {"table4": "nuswide-n2000", "table6": "mirflickr-n4000"}.items():
        jobs = planned_jobs(tmp_path, {}, target)
        assert [job.name.startswith(start) for job in jobs_of(jobs, "evaluate")] == [True, True]
        assert f"results/paper/tables/{target}.csv" in jobs[0].outputs
    assert not rules_of(planned_jobs(tmp_path, {})) & {"write_sensitivity", "write_sweep"}


def test_no_training_starts_before_all_data_is_checked(tmp_path):
    for job in jobs_of(planned_jobs(tmp_path, {}), "train"):
        assert len(jobs_of(behind([job]), "prepare_features")) == 2


@pytest.mark.parametrize("target", ["all", "sweep", "sensitivity"])
def test_a_result_directly_waits_for_each_result_behind_it(folder, target):
    """Snakemake would otherwise overlook that it is outdated, whenever the other is."""
    config = BASE | {"sweep": {"svm.q_pos": [1, 2]}, "refined": True}
    for job in (job for job in planned_jobs(folder, config, target) if job.stage.publishes):
        parents = {parent.digest for pairs in job.parents.values() for _, parent in pairs}
        assert parents >= {one.digest for one in behind([job])[1:] if one.stage.publishes}, job.name


@pytest.mark.parametrize(
    ("config", "changes"),
    [
        ({"seeds": [0, 1], "svm": {"kernels": ["linear"]}}, []),
        ({"concepts": ["coral"]}, None),
        ({"svm": {"q_pos": 2}}, ["svm.q_pos = 2.0"]),
        ({"nuswide": {"features": {"CH": "rbf"}}}, ["nuswide.features"]),
        ({"nuswide": {"features": {"colour_moments": "rbf"}}}, None),
    ],
)
def test_how_a_run_differs_from_the_papers(tmp_path, config, changes):
    (table,) = jobs_of(planned_jobs(tmp_path, {"datasets": ["nuswide"]} | config), "write_map_table")
    assert table.arguments["reproduced_detectors"].get("nuswide") == changes


def test_built_in_terms_cut_to_a_subset_are_not_the_papers_concepts(tmp_path, monkeypatch):
    for module in ("datasets", "job_settings"):
        monkeypatch.setattr(f"tagsvm.study.settings.{module}.read_concepts", lambda _: {"coral": ["coral"]})
    (table,) = jobs_of(planned_jobs(tmp_path, {"datasets": ["nuswide"]}), "write_map_table")
    assert table.arguments["reproduced_detectors"] == {}


def test_plots_pages_and_addresses_decide_no_number(tmp_path):
    for job in planned_jobs(tmp_path, {"baselines": ["refined"]}):
        if job.stage.code_decides and not job.stage.publishes:
            files = code_files(step_file(job.stage.step))
            assert not [path for path in files if "report" in path.parts or path.stem == "addresses"], (
                job.name
            )


def test_a_changed_picture_redraws_the_figures_and_trains_nothing(tmp_path):
    write_tiny(tmp_path, images=30, pictures=True)
    config = tiny_config(report={"pictures": True})
    before = {job.digest for job in planned_jobs(tmp_path, config)}
    with (tmp_path / "tiny/images.zip").open("ab") as file:
        file.write(b" ")
    after = [job for job in planned_jobs(tmp_path, config) if job.digest not in before]
    assert rules_of(after) == {"write_figures", "write_report"}


def test_model_files_that_swap_concepts_are_not_taken_over(collection):
    for name in "ab":
        (collection / name).write_text(name)

    def digests(first, second):
        (collection / "tiny/concepts.yaml").write_text(f"{first}: [{first}]\n{second}: [{second}]\n")
        wanted = {
            "target": "tiny",
            "models": ".",
            "features": ["shape"],
            "concepts": {first: "a", second: "b"},
        }
        (job,) = jobs_of(planned_jobs(collection, tiny_config(cross_domain=wanted)), "cross_domain")
        return job.own_digests | {"terms": None}

    assert digests("sun", "tree") != digests("tree", "sun")


def test_results_of_downloads_that_are_gone_are_not_current(tmp_path, monkeypatch):
    monkeypatch.setattr("tagsvm.study.start.new_run_id", new_run_id)
    first, second = ({job.digest for job in jobs_of(planned_jobs(tmp_path, {}), "train")} for _ in "12")
    assert first.isdisjoint(second)


def test_pictures_are_trained_on_once_features_are_named(tmp_path, capsys):
    write_tiny(tmp_path, images=30, pictures=True)
    shutil.rmtree(tmp_path / "tiny/features")

    def trained_on(features):
        config = tiny_config()
        config["collections"]["tiny"]["features"] = features
        return [job.settings.dataset.features for job in jobs_of(planned_jobs(tmp_path, config), "train")]

    assert trained_on(None) == []
    assert "set collections.tiny.features to {siglip2: rbf}" in capsys.readouterr().err
    assert DEFAULT_FEATURES in trained_on(DEFAULT_FEATURES)


def test_pictures_are_split_into_shards(tmp_path):
    jobs = planned_jobs(tmp_path, {"datasets": ["mirflickr25k"]})
    assert [label_of(job) for job in jobs_of(jobs, "extract_features")] == [
        f"mirflickr25k-shard{number}" for number in range(25)
    ]
