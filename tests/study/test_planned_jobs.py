"""Changes every setting in turn, and checks which jobs that plans."""

import copy
import shutil
from functools import reduce

import pytest
from snakemake.utils import update_config

from tagsvm.data.collection.layout import DEFAULT_FEATURES
from tagsvm.study.plan import products
from tagsvm.study.reference import leaves
from tagsvm.study.settings import Settings
from tests.studies import plan_in, tiny_config, write_tiny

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
    "refined": (True, {"refined"}),
    "nuswide.sizes": ([2000, 77], SELECTION, "nuswide-*n77"),
    "nuswide.features": ({"CH": "rbf"}, TRAINING, "nuswide"),
    "nuswide.terms": ("terms.yaml", TERMS, "nuswide"),
    "mirflickr.sizes": ([2000, 77], SELECTION, "mirflickr-*n77"),
    "mirflickr.features": ({"edge_histogram": "chi2"}, TRAINING, "mirflickr-*nonlinear"),
    "mirflickr.terms": ("terms.yaml", TERMS, "mirflickr"),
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
}


@pytest.fixture(scope="module", autouse=True)
def no_installed_lexicons():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NLTK_DATA", raising=False)
        patch.setattr("tagsvm.data.official.inputs.NLTK_PREFIXES", ())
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


def study_jobs(folder, config):
    plan = plan_in(folder, config)
    return plan.jobs_behind(plan.targets["all"])


@pytest.fixture(scope="module")
def existing(folder):
    return {path for job in study_jobs(folder, BASE) for path in products(job)}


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
    planned = [job for job in study_jobs(folder, config) if not existing.issuperset(products(job))]
    if rules is None:
        assert planned == []
        return
    computing = [job for job in planned if not job.stamp and not job.rule.startswith("download")]
    assert {job.rule for job in computing} == rules
    for job in computing:
        # One evaluation serves all selections, and the baseline is named after its target alone.
        if job.rule != "cross_domain" and not (job.rule == "evaluate" and part in BASE["selections"]):
            assert all(piece in job.name for piece in part.split("*")), job.name


def test_the_papers_grid_is_8046_fits_in_few_jobs(tmp_path):
    jobs = study_jobs(tmp_path, {})
    training = [job for job in jobs if job.rule == "train"]
    assert sum(3 * len(job.concepts) * len(job.params["kernels"]) for job in training) == 8046
    assert len(jobs) < 100
    assert max(job.memory_mb for job in jobs) <= 4096


def test_the_tag_experiments_need_no_features(tmp_path):
    plan = plan_in(tmp_path, {})
    rules = {job.rule for job in plan.jobs_behind(plan.targets["tags"])}
    assert "rank_tags" in rules
    assert not rules & {"download_features", "prepare_features", "train"}


def test_no_training_starts_before_all_data_is_checked(tmp_path):
    plan = plan_in(tmp_path, {})
    for job in plan.jobs_behind(plan.targets["all"]):
        if job.rule == "train":
            assert sum(earlier.rule == "prepare_features" for earlier in plan.jobs_behind(job.outputs)) == 2


def test_model_files_that_swap_concepts_are_not_taken_over(collection):
    for name in "ab":
        (collection / name).write_text(name)

    def basis(first, second):
        (collection / "tiny/concepts.yaml").write_text(f"{first}: [{first}]\n{second}: [{second}]\n")
        wanted = {
            "target": "tiny",
            "models": ".",
            "features": ["shape"],
            "concepts": {first: "a", second: "b"},
        }
        plan = plan_in(collection, tiny_config(cross_domain=wanted))
        return next(job.basis for job in plan.jobs.values() if job.rule == "cross_domain")

    assert basis("sun", "tree") != basis("tree", "sun")


def test_results_of_wiped_downloads_are_not_current(tmp_path):
    def training():
        return {job.name for job in study_jobs(tmp_path, {}) if job.rule == "train"}

    before = training()
    assert training() == before
    shutil.rmtree(tmp_path / "data")
    assert training().isdisjoint(before)


def test_pictures_are_trained_on_once_features_are_named(tmp_path, capsys):
    write_tiny(tmp_path, images=30, pictures=True)
    shutil.rmtree(tmp_path / "tiny/features")

    def trained_on(features):
        config = tiny_config()
        config["collections"]["tiny"]["features"] = features
        return [job.params["kernels"] for job in study_jobs(tmp_path, config) if job.rule == "train"]

    assert trained_on(None) == []
    assert "set collections.tiny.features to {colour_histogram: chi2," in capsys.readouterr().err
    assert DEFAULT_FEATURES in trained_on(DEFAULT_FEATURES)
