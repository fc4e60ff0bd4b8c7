"""After each kind of change, Snakemake redoes little, and the results equal those of a run from scratch."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import yaml

from tests.studies import (
    ROOT,
    assert_same_study,
    run_in_process,
    snakemake,
    snakemake_command,
    tiny_config,
    write_tiny,
)

NOTHING = "Nothing to be done"
TRAINING = {"train", "evaluate"}
SELECTION = {"select", *TRAINING}
RELEVANCE = {"score_tags", "fit_distributions", *SELECTION}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    write_tiny(folder)
    snakemake(folder, tiny_config(), "ap")
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "rerun")


def rerun(folder, config, target="ap", *arguments, **options):
    """The logs of the jobs that ran, by `rule/name`."""
    before = {path: path.stat().st_mtime_ns for path in folder.glob("*/*/logs/*/*.log")}
    snakemake(folder, config, target, *arguments, **options)
    logs = [path for path in folder.glob("*/*/logs/*/*.log") if before.get(path) != path.stat().st_mtime_ns]
    return {f"{path.parent.name}/{path.stem}": path.read_text() for path in logs}


def computed(logs, rule):
    """How many entries each job of a rule computed, by its name without data set and digest."""
    counts = {
        name: re.search(r"computed (\d+)", log) for name, log in logs.items() if name.startswith(f"{rule}/")
    }
    return {name.partition("-")[2].partition(".")[0]: int(found[1]) for name, found in counts.items()}


def concepts_fitted(logs, rule="train"):
    """Each concept has three models. A training job may also have computed its kernels."""
    return {name: count // 3 for name, count in computed(logs, rule).items()}


def edit_terms(folder):
    concepts = yaml.safe_load((path := folder / "tiny/concepts.yaml").read_text())
    first = next(iter(concepts))
    path.write_text(
        yaml.safe_dump(concepts | {first: concepts[first][:1], "cloud": ["cloud"]}, sort_keys=False)
    )


def replace_feature_with_an_older_file(folder):
    stored = dict(np.load(path := folder / "tiny/features/shape.npz"))
    np.savez(path, id=stored["id"], values=stored["values"][:, ::2])
    os.utime(path, (1e9, 1e9))


def use_a_text_file_as_the_corpus(folder):
    rows = (folder / "tiny/images.csv").read_text().splitlines()
    (folder / "tiny/texts.txt").write_text("\n".join(rows[1:200]))
    return tiny_config(relevance={"corpus": "file", "corpus_file": "tiny/texts.txt"})


def fits(selections=("top_bottom", "uniform"), n=40, seed=0, kernels=("linear", "nonlinear"), concepts=3):
    return {
        f"{selection}-n{n}-seed{seed}-{kernel}": concepts for selection in selections for kernel in kernels
    }


# the changed settings or an edit; the rules that compute; the concepts that each training job fits
CASES = {
    "terms and a new concept": (edit_terms, RELEVANCE, fits(concepts=2)),
    "a new N": ({"collections": {"tiny": {"sizes": [40, 25]}}}, SELECTION, fits(n=25)),
    "a new seed": ({"seeds": [0, 1]}, {"fit_distributions", *SELECTION}, fits(seed=1)),
    "a new selection": ({"selections": ["top_bottom", "uniform", "gaussian"]}, SELECTION, fits(["gaussian"])),
    "costs swapped": ({"svm": {"q_pos": 1, "q_neg": 5}}, TRAINING, fits()),
    "kernel width": ({"svm": {"width": 2}}, TRAINING, fits(kernels=["nonlinear"])),
    "bins": ({"uniform": {"bins": 5}}, SELECTION, fits(["uniform"])),
    "similarity": ({"relevance": {"similarity": "mi"}}, RELEVANCE, fits()),
    "corpus": (use_a_text_file_as_the_corpus, {"build_corpus", *RELEVANCE}, fits()),
    "an older input file": (replace_feature_with_an_older_file, {"prepare_features", *TRAINING}, fits()),
}


@pytest.mark.parametrize("metadata", ["deleted", pytest.param("kept", marks=pytest.mark.stress)])
@pytest.mark.parametrize("case", CASES)
def test_a_rerun_equals_a_fresh_run(folder, tmp_path, case, metadata):
    change, rules, expected_fits = CASES[case]
    config = tiny_config(**change) if isinstance(change, dict) else change(folder) or tiny_config()
    planned = dict(re.findall(r"^(\w+) +(\d+)$", snakemake(folder, config, "ap", "--dry-run").stdout, re.M))
    if metadata == "deleted":
        shutil.rmtree(folder / ".snakemake")
    logs = rerun(folder, config)

    ran = Counter(name.partition("/")[0] for name in logs)
    assert ran == {rule: int(count) for rule, count in planned.items() if rule not in ("ap", "total")}
    assert {rule for rule in ran if not rule.startswith(("check_", "write_"))} == rules
    assert concepts_fitted(logs) == expected_fits
    assert sum(concepts_fitted(logs, "evaluate").values()) == sum(expected_fits.values())
    shutil.copytree(folder / "tiny", tmp_path / "fresh/tiny")
    run_in_process(tmp_path / "fresh", config, "ap")
    assert_same_study(folder, tmp_path / "fresh", config)


def test_nothing_is_redone_for_a_comment_new_dates_or_lost_metadata(folder):
    command = snakemake_command(folder, tiny_config(), "ap")
    with (folder / "study.yaml").open("a") as config:
        config.write("# a comment\n")
    # As after a copy that keeps no dates: every input is newer than what was made from it.
    for age, path in enumerate(
        [*folder.glob("tiny/**/*"), *folder.glob("data/**/*"), *folder.glob("results/**/*")]
    ):
        os.utime(path, (1.5e9 - age, 1.5e9 - age))
    for _ in ("with metadata", "without"):
        assert NOTHING in subprocess.run(command, capture_output=True, text=True).stderr
        shutil.rmtree(folder / ".snakemake")


def test_going_back_restores_the_results_without_training(folder, finished):
    assert computed(rerun(folder, tiny_config(svm={"width": 9})), "train")
    assert (folder / "results/ap.csv").read_bytes() != (finished / "results/ap.csv").read_bytes()
    shutil.rmtree(folder / ".snakemake")
    logs = rerun(folder, tiny_config(), "results/ap.csv")
    assert [name.partition("/")[0] for name in logs] == ["write_ap"]
    assert (folder / "results/ap.csv").read_bytes() == (finished / "results/ap.csv").read_bytes()


def test_a_sweep_shares_prepared_data_and_prune_keeps_what_is_current(folder, finished):
    swept = tiny_config(results_dir="sweep", svm={"width": 9})
    ran = run_in_process(folder, swept, "ap")
    assert not [job for job in ran if job.outputs[0].startswith("data")]
    run_in_process(folder, swept := tiny_config(results_dir="sweep"), "ap")
    (notes := folder / "sweep/work/notes.h5").touch()
    snakemake(folder, swept, "prune")
    kept = {path.relative_to(folder / "sweep") for path in folder.glob("sweep/work/*/*.h5")}
    assert kept == {path.relative_to(finished / "results") for path in finished.glob("results/work/*/*.h5")}
    assert notes.exists()
    assert_same_study(folder, finished, tiny_config())


def test_a_forced_rule_recomputes_every_concept_and_all_that_follows(folder):
    rerun(folder, tiny_config(svm={"q_pos": 2}, concepts=["sun"]))
    rerun(folder, tiny_config(concepts=["sun"]))  # an earlier file whose entries would do
    rerun(folder, tiny_config())
    logs = rerun(folder, tiny_config(), "ap", "--forcerun", "select")
    assert {name.partition("/")[0] for name in logs} == {*SELECTION, "write_ap"}
    assert set(computed(logs, "select").values()) == {3}
    assert concepts_fitted(logs) == fits()
    assert concepts_fitted(logs, "evaluate") == {"n40-seed0-linear": 6, "n40-seed0-nonlinear": 6}


def test_turning_the_controls_on_trains_those_alone(folder, tmp_path):
    config, before = tiny_config(controls=True), (folder / "results/ap.csv").read_bytes()
    logs = rerun(folder, config)
    assert set(computed(logs, "train").values()) == {3 * 4}
    assert (folder / "results/ap.csv").read_bytes() == before
    shutil.copytree(folder / "tiny", tmp_path / "fresh/tiny")
    run_in_process(tmp_path / "fresh", config, "ap")
    assert (folder / "results/controls.csv").read_bytes() == (
        tmp_path / "fresh/results/controls.csv"
    ).read_bytes()


def test_deleted_results_and_prepared_data_are_made_again_without_training(folder, finished):
    shutil.rmtree(folder / "data/prepared/prepare_features")
    shutil.rmtree(folder / "results/inputs")
    (folder / "results/ap.csv").unlink()
    rules = {name.partition("/")[0] for name in rerun(folder, tiny_config())}
    assert rules == {"prepare_features", "check_features", "write_ap"}
    assert (folder / "results/ap.csv").read_bytes() == (finished / "results/ap.csv").read_bytes()


def test_going_back_to_earlier_data_restores_the_results(folder, finished):
    """The check of the features reruns here, and no job between it and ap.csv does."""
    original = (folder / "tiny/features/shape.npz").read_bytes()
    replace_feature_with_an_older_file(folder)
    run_in_process(folder, tiny_config(), "ap")
    (folder / "tiny/features/shape.npz").write_bytes(original)
    assert {name.partition("/")[0] for name in rerun(folder, tiny_config())} == {"check_features", "write_ap"}
    assert (folder / "results/ap.csv").read_bytes() == (finished / "results/ap.csv").read_bytes()


@pytest.mark.parametrize(
    ("library", "rules"), [("PyStemmer", {"stem_tags", *RELEVANCE}), ("matplotlib", set())]
)
def test_a_library_upgrade_redoes_what_the_library_decides(folder, tmp_path, library, rules):
    (upgrade := tmp_path / f"site/{library}-99.dist-info").mkdir(parents=True)
    (upgrade / "METADATA").write_text(f"Name: {library}\nVersion: 99\n")
    environment = os.environ | {"PYTHONPATH": str(upgrade.parent)}
    planned = snakemake(folder, tiny_config(), "ap", "--dry-run", env=environment).stdout
    found = set(re.findall(r"^(\w+) +\d+$", planned, re.M))
    assert found >= rules and bool(found) == bool(rules)


def test_edits_to_the_code(tmp_path):
    root, folder = tmp_path / "checkout", tmp_path / "study"
    for name in ("src", "rules", "envs", "profiles", "workflow"):
        shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("numba"))
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, root)
    write_tiny(folder)
    config = tiny_config(selections=["uniform"], svm={"kernels": ["linear"]})
    run_in_process(folder, config)

    def edit(name, old="\n", new="\n\n"):
        source = root / "src/tagsvm" / name
        assert old in source.read_text()
        source.write_text(source.read_text().replace(old, new, 1))

    def rules_run(target="all"):
        return {name.partition("/")[0] for name in rerun(folder, config, target, root=root)}

    for source in root.rglob("*.py"):
        source.touch()
    assert rules_run() == set()
    edit("report/figures/rule_graph.py")
    assert rules_run() == {"write_figures", "write_report"}
    edit("method/weights.py", "distance / distance.max()", "(distance / distance.max()) ** 2")
    before = (folder / "results/ap.csv").read_bytes()
    assert rules_run("ap") == {*SELECTION, "write_ap"}
    shutil.copytree(folder / "tiny", tmp_path / "fresh/tiny")
    script = f"from tests.studies import *; run_in_process(Path(sys.argv[1]), {config}, 'ap')"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(root / "src"), str(ROOT)])}
    subprocess.run([sys.executable, "-c", script, tmp_path / "fresh"], env=environment, check=True)
    assert (
        before != (folder / "results/ap.csv").read_bytes() == (tmp_path / "fresh/results/ap.csv").read_bytes()
    )
