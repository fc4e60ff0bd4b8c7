import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import tagsvm
from tagsvm.data.collection.images import read_images
from tagsvm.method.evaluation import average_precision

XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag><rdf:li>{}</rdf:li></rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


def held_out_ap(folder, hits, concept="sun"):
    images, scores = read_images(folder), dict(zip(hits.ids, hits.scores, strict=True))
    in_order = np.array([scores[image] for image in images.ids])
    return average_precision(images.labels.holding([concept])[images.is_test], in_order[images.is_test])


def test_from_a_table_and_a_zip_to_a_ranked_folder(run, copy, tmp_path):
    shutil.rmtree(copy / "features")
    zipfile.ZipFile(copy / "images.zip").extractall("untagged/trip")
    trained = run("train", copy, "--terms", "sun,sunshine", "--features", "built-in", "-o", "new/sun.h5")
    assert (trained.status, trained.out) == (0, "")
    assert "from 200 photos" in trained.err

    (tmp_path / "untagged/broken.jpg").write_bytes(b"not a picture")
    found = run("search", "new/sun.h5", "untagged")
    hits = tagsvm.search("new/sun.h5", copy)
    assert [row["id"] for row in found.rows] == [f"trip/{image}.jpg" for image in hits.ids]
    np.testing.assert_array_equal([np.float32(row["score"]) for row in found.rows], hits.scores)
    assert "broken.jpg" in found.err
    assert held_out_ap(copy, hits) > 0.45  # the prior is 0.2
    assert run("search", "new/sun.h5", "untagged", "--top", 7).rows == found.rows[:7]


@pytest.mark.parametrize("recipe", ["refined", "paper"])
def test_test_rows_and_labels_inform_nothing(request, demo, copy, edit_rows, recipe):
    if recipe == "paper":
        request.getfixturevalue("with_lexicons")
    edit_rows(
        copy, lambda row: {"labels": "tree"} | ({"tags": "sun tree new"} if row["split"] == "test" else {})
    )
    is_test = read_images(copy).is_test
    for path in (copy / "features").iterdir():
        with np.load(path) as stored:
            ids, values = stored["id"], stored["values"]
        np.savez(path, id=ids, values=np.where(is_test[:, None], -7, values))

    before, after = (tagsvm.train(folder, "sun,sunny", recipe=recipe) for folder in (demo, copy))
    np.testing.assert_array_equal(tagsvm.search(before, demo).scores, tagsvm.search(after, demo).scores)
    ranked = [
        [
            row
            for row in zip(*vars(tagsvm.rank(folder, "sun", recipe=recipe)).values(), strict=True)
            if row[0] in ids[~is_test]
        ]
        for folder in (demo, copy)
    ]
    assert ranked[0] == ranked[1]
    assert len(ranked[0]) == 200


def test_unreadable_pictures_are_left_out_of_training(copy, edit_rows):
    zipfile.ZipFile(copy / "images.zip").extractall(copy / "images")
    (copy / "images/demo00000.jpg").write_bytes(b"")
    skipping = tagsvm.train(copy, "sun", features="colour_moments")
    edit_rows(copy, lambda row: {"split": "test"} if row["id"] == "demo00000" else {})
    without = tagsvm.train(copy, "sun", features="colour_moments")
    assert skipping.training["photos"] == 199
    np.testing.assert_array_equal(tagsvm.search(skipping, copy).scores, tagsvm.search(without, copy).scores)


def test_a_term_of_several_words_is_one_tag(run, copy, edit_rows):
    edit_rows(copy, lambda row: {"tags": "Hot_Dog" if row["id"] < "demo00030" else f"{row['tags']} dog"})
    rows = run("rank", copy, "--terms", "hot dog").rows
    assert {row["id"] for row in rows if row["label"] == "1"} == {f"demo{n:05}" for n in range(30)}


def test_rank_gives_every_photo_best_first(run, demo):
    rows = run("rank", demo, "--terms", "sun, sunshine").rows
    assert list(rows[0]) == ["id", "score", "probability", "label"]
    assert sorted(row["id"] for row in rows) == read_images(demo).ids
    for column in ("score", "probability", "label"):
        assert (np.diff([float(row[column]) for row in rows]) <= 0).all()
    assert all((float(row["probability"]) > 0.5) == (row["label"] == "1") for row in rows)
    images = read_images(demo)
    truth, scores = (
        images.labels.holding(["sun"]),
        [float(row["score"]) for row in sorted(rows, key=lambda row: row["id"])],
    )
    assert average_precision(truth, np.array(scores)) > average_precision(
        truth, 1.0 * images.tags.holding(["sun"])
    )


def test_too_few_matches_name_the_count_and_the_nearest_tags(run, copy, edit_rows):
    edit_rows(copy, lambda row: {"tags": "kiten" if row["id"] < "demo00003" else "Kitten sofa"})
    done = run("train", copy, "--terms", "kiten", "-o", "cat.h5")
    done.refused("'kiten' is a tag of 2 of the 200 train photos")
    done.refused("'kitten' (198)")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tags": "sun"}, "Add photos of other things"),
        ({"tags": ""}, "No photo has a tag"),
        ({"split": "test"}, "only test rows"),
    ],
)
@pytest.mark.parametrize("command", [["rank"], ["train", "-o", "sun.h5"]])
def test_collections_that_teach_nothing(run, copy, edit_rows, command, change, message):
    edit_rows(copy, lambda row: change)
    run(*command, copy, "--terms", "sun").refused(message)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--features", "colur"], "Did you mean 'colour'?"),
        (["--features", ""], "There are no features"),
        (["--n", "50"], "Add --recipe paper"),
        (["--recipe", "paper", "--n", "0"], "N is 0"),
        (["--seed", "-1"], "The seed is -1"),
    ],
)
def test_wrong_options(run, demo, options, message):
    run("train", demo, "--terms", "sun", "-o", "sun.h5", *options).refused(message)


def test_no_terms(run, demo):
    run("train", demo, "--terms", " , ", "-o", "sun.h5").refused("There are no terms")


def test_features_that_tell_no_photo_from_another_are_refused(copy):
    np.savez(copy / "features/flat.npz", id=read_images(copy).ids, values=np.ones((300, 3)))
    with pytest.raises(tagsvm.InputError, match="the same score"):
        tagsvm.train(copy, "sun", features=["flat"])


def test_training_says_what_matched_and_how_good_it_is(run, copy, edit_rows):
    lucky = set(np.random.default_rng(0).choice(read_images(copy).ids, 40))
    edit_rows(copy, lambda row: {"tags": row["tags"] + " Ponies" * (row["id"] in lucky)})
    good, random = (run("train", copy, "--terms", term, "-o", f"{term}.h5").err for term in ("tree", "pony"))
    assert "Held-out AUC: 0." in good
    assert "near chance" not in good
    assert "Tags that match: 'Ponies'" in random
    assert "near chance" in random
    assert tagsvm.Detector.load("tree.h5").training["held_out_auc"] > 0.7


def test_wild_rows_are_named_and_left_out(run, copy):
    with np.load(copy / "features/shape.npz") as stored:
        ids, values = stored["id"], stored["values"]
    np.savez(copy / "features/shape.npz", id=ids, values=np.where(ids[:, None] == "demo00001", -9999, values))
    trained = run("train", copy, "--terms", "sun", "-o", "sun.h5")
    found = run("search", "sun.h5", copy)
    assert "Left out demo00001" in trained.err
    assert "from 199 photos" in trained.err
    assert "Left out demo00001" in found.err
    assert len(found.rows) == 299


def test_named_columns_are_matched_by_name(copy):
    ids = read_images(copy).ids
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), pd.Index(ids, name="id"), [*"abc"])
    table.to_csv(copy / "features/named.csv")
    tagsvm.train(copy, "sun", features="named").save("sun.h5")
    before = tagsvm.search("sun.h5", copy)
    table[[*"cab"]].to_csv(copy / "features/named.csv")
    np.testing.assert_array_equal(tagsvm.search("sun.h5", copy).scores, before.scores)


def test_a_list_of_paths_exclusions_and_photos_newer_than_the_table(copy):
    detector = tagsvm.train(copy, "sun", features="colour_moments", exclude="demo0000*")
    assert detector.training["photos"] == 200 - np.sum(~read_images(copy).is_test[:10])
    zipfile.ZipFile(copy / "images.zip").extractall(copy / "images")
    (copy / "images.zip").unlink()
    shutil.copy(old := copy / "images/demo00000.jpg", new := copy / "images/new.jpg")
    whole = dict(zip(*vars(tagsvm.search(detector, copy, exclude="demo001*")).values(), strict=True))
    assert len(whole) == 201
    hits = tagsvm.search(detector, [old, str(new)], html="two.html")
    assert dict(zip(hits.ids, hits.scores, strict=True)) == dict.fromkeys(
        [str(old), str(new)], whole["demo00000"]
    )
    with pytest.raises(tagsvm.InputError, match="stored features"):
        tagsvm.search(tagsvm.train(copy, "sun"), [old])


def test_a_keyword_with_a_comma_is_one_term_and_synonyms_join(tmp_path):
    (tmp_path / "photos").mkdir()
    for number, keyword in enumerate(["Smith, John", "Johnny", "John", "Smith"] * 10):
        Image.new("RGB", (8, 8)).save(tmp_path / f"photos/{number}.jpg", xmp=XMP.format(keyword).encode())
    for synonyms, expected in ([], {0}), (["smith, john,Johnny"], {0, 1}):
        ranking = tagsvm.rank("photos", "Smith, John", synonyms=synonyms)
        found = np.array(ranking.ids)[ranking.labels]
        assert {int(name.removesuffix(".jpg")) % 4 for name in found} == expected


def test_with_a_text_side_no_tag_is_needed(run, demo, monkeypatch):
    width = tagsvm.train(demo, "sun", features="colour_moments").parts[0].vectors.shape[1]
    for module in ("pool", "training"):
        monkeypatch.setattr(
            f"tagsvm.tool.{module}.text_embedder", lambda *_: lambda words: np.eye(len(words), width)
        )
    for recipe in ("refined", "zero_shot"):
        trained = run(
            "train",
            demo,
            "--terms",
            "Sonne",
            "--features",
            "colour_moments",
            "--recipe",
            recipe,
            "-o",
            recipe,
        )
        assert "Few train photos match (0)" in trained.err
    assert tagsvm.search("refined", demo, top=20).ids == tagsvm.search("zero_shot", demo, top=20).ids
