import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score
from sklearn.svm import SVC

from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.collection.features import extract_features
from tagsvm.errors import InputError
from tagsvm.study.steps.feature_files import PreparedFeatures
from tagsvm.study.steps.records import read_frame
from tests.studies import (
    jobs_of,
    read_result,
    rules_of,
    run_in_process,
    snakemake,
    stored_entries,
    tiny_config,
    write_tiny,
)


def edit_table(folder, edit):
    table = pd.read_csv(path := folder / "tiny/images.csv", dtype=str, keep_default_na=False)
    edit(table).to_csv(path, index=False)


def feature(folder, name):
    ids = pd.read_csv(folder / "tiny/images.csv", dtype=str)["id"]
    with np.load(folder / f"tiny/features/{name}.npz") as stored:
        return pd.DataFrame(stored["values"], stored["id"]).loc[ids].to_numpy(float)


@pytest.mark.parametrize("kernel", ["linear", "nonlinear"])
def test_ap_equals_libsvm_on_the_same_training_sets(tiny_study, kernel):
    table = pd.read_csv(tiny_study / "tiny/images.csv", keep_default_na=False)
    test, grams = (table["split"] == "test").to_numpy(), []
    for name in ("colour", "shape"):
        x = feature(tiny_study, name)
        if kernel == "linear":
            grams.append(x @ x.T)
            continue
        if name == "colour":
            x = np.maximum(x - np.minimum(x[~test].min(axis=0), 0), 0)
        distances = np.array(
            [((x - row) ** 2 / (x + row + 1e-300 if name == "colour" else 1)).sum(axis=1) for row in x]
        )
        pool = distances[np.ix_(~test, ~test)]
        grams.append(np.exp(-distances / pool[np.triu_indices(len(pool), 1)].mean()))
    results = read_result(tiny_study).set_index(["concept", "selection", "kernel", "method"])["ap"]
    for concept, chosen in stored_entries(tiny_study, tiny_config(), "select")[
        "tiny-uniform-n40-seed0"
    ].items():
        rows, truth = (
            chosen["rows"],
            table["labels"].str.split().map(lambda labels, name=concept: name in labels),
        )
        assert list(chosen["weights"]) == ["svm", "s_svm", "p_svm"]
        for method, weights in chosen["weights"].items():
            svc = SVC(kernel="precomputed", class_weight={True: 5, False: 1}, tol=1e-7)
            fused = sum(
                svc.fit(gram[np.ix_(rows, rows)], chosen["positive"], weights).decision_function(
                    gram[np.ix_(test, rows)]
                )
                for gram in grams
            )
            expected = average_precision_score(truth[test], fused)
            assert results[concept, "uniform", kernel, method] == pytest.approx(expected, abs=1e-3)


def test_controls_and_single_features_equal_libsvm(collection):
    config = tiny_config(controls=True, svm={"kernels": ["linear"]}, concepts=["sun"])
    run_in_process(collection, config, "ap")
    table = pd.read_csv(collection / "tiny/images.csv", keep_default_na=False)
    test = (table["split"] == "test").to_numpy()
    truth = table["labels"].str.split().map(lambda labels: "sun" in labels)[test]

    def ap(chosen, weights, q_pos=5, names=("colour", "shape")):
        svc = SVC(kernel="linear", class_weight={True: q_pos, False: 1}, tol=1e-7)
        values = [feature(collection, name) for name in names]
        scores = [
            svc.fit(x[chosen["rows"]], chosen["positive"], weights).decision_function(x[test]) for x in values
        ]
        return pytest.approx(average_precision_score(truth, sum(scores)), abs=2e-3)

    sets = stored_entries(collection, config, "select")
    chosen, smallest = (sets[f"tiny-{name}-n40-seed0"]["sun"] for name in ("top_bottom", "uniform"))
    q, positive = chosen["weights"]["s_svm"], chosen["positive"]
    controls = read_result(collection, "controls.csv").query("selection == 'top_bottom'")
    found = controls.set_index(["sizes", "method", "control"]).sort_index()["ap"]
    means = np.where(positive, q[positive].mean(), q[~positive].mean())
    assert found["as_selected", "s_svm", "class_mean"] == ap(chosen, means)
    for q_pos in (1, 2):
        assert found["as_selected", "svm", f"q_pos_{q_pos}"] == ap(chosen, None, q_pos)

    cut = stored_entries(collection, config, "cut_to_equal_sizes")["tiny-n40-seed0"]["top_bottom/sun"]
    assert len(cut["rows"]) == len(smallest["rows"]) < len(chosen["rows"])
    assert set(cut["rows"]) < set(chosen["rows"])
    assert found["equal", "s_svm", "none"] == ap(cut, q[np.isin(chosen["rows"], cut["rows"])])

    alone = read_result(collection, "feature_ap.csv").query("selection == 'top_bottom' and method == 's_svm'")
    assert alone["ap"].tolist() == [ap(chosen, q, names=[name]) for name in alone["feature"]]
    assert alone["feature"].tolist() == ["colour", "shape"]


def test_wild_rows_are_named_flagged_and_left_out(tiny_study, collection, caplog):
    table = pd.read_csv(collection / "tiny/images.csv", dtype=str)
    wild = [table.query(f"split == '{split}'")["id"].iloc[0] for split in ("train", "test")]
    spoil_feature(
        collection,
        lambda stored: (
            stored | {"values": np.where(np.isin(stored["id"], wild)[:, None], -9999, stored["values"])}
        ),
    )
    run_in_process(collection, tiny_config(), "ap")
    results = read_result(collection)
    assert all(image in caplog.text for image in wild)
    assert results["flags"].str.contains("wild_rows").all()
    assert results["ap"].mean() == pytest.approx(read_result(tiny_study)["ap"].mean(), abs=0.02)


def test_test_rows_that_are_not_labelled_yet_are_not_negatives(tiny_study, collection):
    def half_done(table):
        done = np.arange(len(table)) % 2 == 0
        return table.assign(labels=table["labels"].replace("", "none").where(done, ""))

    edit_table(collection, half_done)
    run_in_process(collection, tiny_config(), "ap")
    before, after = (read_result(folder)["prior"].mean() for folder in (tiny_study, collection))
    assert after == pytest.approx(before, rel=0.25)


def test_features_from_shards_equal_those_computed_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGSVM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("tagsvm.study.settings.datasets.SHARD_PICTURES", 25)
    write_tiny(tmp_path, images=60, concepts=1, pictures=True)
    config = tiny_config(collections={"tiny": {"features": {"colour_moments": "rbf"}}})
    ran = run_in_process(tmp_path, config, "prepare")
    assert len(jobs_of(ran, "extract_features")) == 3
    prepared = PreparedFeatures(tmp_path / jobs_of(ran, "prepare_features")[0].outputs[0])
    ids = pd.read_csv(tmp_path / "tiny/images.csv", dtype=str)["id"].tolist()
    expected = extract_features(tmp_path / "tiny", ["colour_moments"], ids)["colour_moments"]
    np.testing.assert_array_equal(prepared["colour_moments"], expected.values)
    np.testing.assert_array_equal(prepared["shape"], feature(tmp_path, "shape"))


def test_test_images_and_manual_labels_change_no_model(tiny_study, collection):
    def scramble(table):
        table.loc[table["split"] == "test", "tags"] = "sun house tree unheardof"
        return table.assign(labels=table["labels"].to_numpy()[::-1])

    edit_table(collection, scramble)
    test_ids = pd.read_csv(collection / "tiny/images.csv", dtype=str).query("split == 'test'")["id"]
    for path in collection.glob("tiny/features/*.npz"):
        stored = dict(np.load(path))
        stored["values"][np.isin(stored["id"], test_ids)] -= 3
        np.savez(path, **stored)
    run_in_process(collection, tiny_config(), "ap")
    models = stored_entries(collection, tiny_config(), "train")
    assert all("models" in fitted for job in models.values() for fitted in list(job.values())[1:])
    np.testing.assert_equal(models, stored_entries(tiny_study, tiny_config(), "train"))
    assert not np.allclose(read_result(collection)["ap"], read_result(tiny_study)["ap"])


def test_a_concept_alone_gets_the_same_ap(tiny_study, collection):
    run_in_process(collection, tiny_config(concepts=["tree"]), "ap")
    together = read_result(tiny_study).query("concept == 'tree'").reset_index(drop=True)
    pd.testing.assert_frame_equal(read_result(collection), together, check_exact=True)


def test_concepts_that_cannot_be_trained_or_judged_are_flagged(collection):
    (collection / "tiny/concepts.yaml").write_text("sun: [sun]\ntree: [okapi]\n=1+1: [house]\n")
    run_in_process(collection, tiny_config())
    results = read_result(collection).set_index("concept")
    assert set(results.loc["tree", "flags"]) == {"few_matches no_term_in_corpus"}
    assert results.loc["tree", "ap"].tolist() == pytest.approx(results.loc["tree", "prior"].tolist())
    assert results.loc["'=1+1", "ap"].isna().all()
    assert results.loc["'=1+1", "flags"].str.contains("no_positive").all()
    assert results.loc["sun", "ap"].mean() > results.loc["sun", "prior"].mean()
    assert set(results["origin"]) == {"generated"}


def test_a_concept_meets_its_labels_in_any_script(tiny_study, collection):
    names = {"sun": "ήλιος", "house": "Großhaus"}
    terms = read_concepts(path := collection / "tiny/concepts.yaml")
    path.write_text("".join(f"{new}: {terms[old]}\n" for old, new in names.items()), encoding="utf-8")
    edit_table(collection, lambda table: table.replace({"labels": names}, regex=True))
    run_in_process(collection, tiny_config(), "ap")
    before, after = (
        read_result(folder).groupby("concept")["prior"].mean() for folder in (tiny_study, collection)
    )
    assert after[list(names.values())].tolist() == pytest.approx(before[list(names)].tolist())


@pytest.mark.parametrize("split", ["train", "test"])
def test_unreadable_pictures_are_left_out_of_the_sizes_and_flagged(tmp_path, monkeypatch, split):
    monkeypatch.setenv("TAGSVM_CACHE", str(tmp_path / "cache"))
    write_tiny(tmp_path, images=200, concepts=1, pictures=True)
    shutil.unpack_archive(tmp_path / "tiny/images.zip", tmp_path / "tiny/images")
    table = pd.read_csv(tmp_path / "tiny/images.csv", dtype=str)
    damaged = table.index[table["split"] == split][::3]
    for image in table.loc[damaged, "id"]:
        (tmp_path / f"tiny/images/{image}.jpg").write_bytes(b"damaged")
    config = tiny_config(selections=["top_bottom"])
    config["collections"]["tiny"]["features"] = {"colour_moments": "rbf"}
    run_in_process(tmp_path, config, "ap")
    ((chosen,),) = (sets.values() for sets in stored_entries(tmp_path, config, "select").values())
    kept, results = ~np.isin(chosen["rows"], damaged), read_result(tmp_path)
    assert set(results["size"]) == {kept.sum()}
    assert set(results["positives"]) == {chosen["positive"][kept].sum()}
    assert results["flags"].str.count("unreadable").eq(1).all()


def test_a_collection_without_features_gets_the_tag_experiments(collection):
    shutil.rmtree(collection / "tiny/features")
    ran = run_in_process(collection, tiny_config(collections={"tiny": {"features": None}}))
    assert "train" not in rules_of(ran)
    assert read_result(collection).empty
    assert read_result(collection, "tag_ap.csv")["ap"].between(0.2, 1).tolist() == [True] * 15


def test_a_collection_without_labels_or_test_rows_is_trained_but_not_judged(collection):
    edit_table(collection, lambda table: table[["id", "tags"]])
    run_in_process(collection, tiny_config())
    results = read_result(collection)
    assert results["ap"].isna().all()
    assert (results["size"] > 0).all()


def spoil_feature(folder, edit):
    stored = dict(np.load(path := folder / "tiny/features/shape.npz"))
    np.savez(path, **edit(stored))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda folder: spoil_feature(folder, lambda stored: {k: v[1:] for k, v in stored.items()}),
            "shape.npz",
        ),
        (
            lambda folder: spoil_feature(
                folder, lambda stored: stored | {"values": stored["values"] * np.nan}
            ),
            "NaN",
        ),
        (
            lambda folder: edit_table(folder, lambda table: pd.concat([table, table[:1]])),
            "images.csv, line 402",
        ),
    ],
)
def test_bad_data_stops_the_study_before_training(collection, spoil, message):
    spoil(collection)
    with pytest.raises(InputError, match=message):
        run_in_process(collection, tiny_config())
    assert not (collection / "results/work/train").exists()


def test_bad_data_in_one_collection_holds_back_the_training_of_all(collection):
    shutil.copytree(collection / "tiny", collection / "good")
    spoil_feature(collection, lambda stored: stored | {"values": stored["values"] * np.nan})
    config = tiny_config(datasets=["good", "tiny"], collections={"good": {"path": "good", "sizes": [40]}})
    run_in_process(collection, config, "training_sets")
    done = snakemake(collection, config, "ap", "--keep-going", check=False)
    assert done.returncode != 0
    assert "NaN" in done.stdout
    assert not list(collection.glob("results/work/train/*"))


def test_table_eight_from_model_files_in_either_label_order(collection):
    svmutil = pytest.importorskip("libsvm.svmutil")
    table, x = (
        pd.read_csv(collection / "tiny/images.csv", keep_default_na=False),
        feature(collection, "shape"),
    )
    test, expected = (table["split"] == "test").to_numpy(), {}
    np.savetxt(collection / "lines.txt", x)
    for concept, first in (("sun", 1), ("tree", -1)):
        y = np.where(table["labels"].str.contains(concept), 1, -1)
        # LIBSVM lists -1 first only if the labels are not ±1, so that order is made by mirroring a model.
        model = svmutil.svm_train((first * y[~test]).tolist(), x[~test].tolist(), "-q -g 0.5")
        svmutil.svm_save_model(str(path := collection / f"{concept}.model"), model)
        path.write_text(path.read_text().replace("label 1 -1", f"label {first} {-first}"))
        values = svmutil.svm_predict([], x[test].tolist(), model, "-q")[2]
        expected[concept] = average_precision_score(y[test], first * np.ravel(values))
    files = {concept: f"{concept}.model" for concept in expected}
    wanted = {"target": "tiny", "models": ".", "feature_file": "lines.txt", "concepts": files, "size": 40}
    ran = run_in_process(collection, tiny_config(cross_domain=wanted), "table8")
    baseline = read_frame("cross_domain_baseline", [collection / jobs_of(ran, "cross_domain")[0].outputs[0]])
    assert dict(zip(baseline["concept"], baseline["ap"], strict=True)) == pytest.approx(expected, abs=1e-3)
    assert f"{np.mean(list(expected.values())):.4f}" in (collection / "results/tables/table8.md").read_text()


def test_the_refined_recipe_gets_an_extra_table(collection):
    ran = run_in_process(collection, tiny_config(refined=True), "tables")
    records = read_frame("baselines", [collection / jobs_of(ran, "run_recipe")[0].outputs[0]])
    assert records["ap"].mean() > 1.5 * records["prior"].mean()
    assert f"{records['ap'].mean():.4f}" in (collection / "results/tables/refined.md").read_text()
