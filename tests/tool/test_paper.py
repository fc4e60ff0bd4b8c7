import zipfile
from io import BytesIO

import numpy as np
import pytest

import tagsvm
from tagsvm.data.collection.images import read_images
from tagsvm.data.generate.demo import TERMS
from tagsvm.method.evaluation import average_precision
from tagsvm.tool.lexicons import find_lexicons
from tests.loopback import Served
from tests.studies import read_result, run_in_process, stored_entries


def test_the_papers_recipe_equals_the_studys_steps(with_lexicons, demo, tmp_path):
    collections = {"demo": {"path": str(demo), "sizes": [60]}}
    config = {"results_dir": "results", "datasets": ["demo"], "concepts": ["sun"], "seeds": [3]}
    run_in_process(tmp_path, config := config | {"collections": collections}, "ap")
    images = read_images(demo)

    (calibrated,) = stored_entries(tmp_path, config, "fit_distributions").values()
    ranking = tagsvm.rank(demo, TERMS["sun"], recipe="paper", seed=3)
    pool = np.argsort(ranking.ids)[~images.is_test]
    for ours, theirs in zip(
        list(vars(ranking).values())[1:], ["scores", "probability", "positive"], strict=True
    ):
        np.testing.assert_array_equal(ours[pool], calibrated["sun"][theirs])

    cells = read_result(tmp_path)
    assert len(cells) == 18
    for cell in cells.itertuples():
        options = {"selection": cell.selection, "method": cell.method, "kernel": cell.kernel}
        tagsvm.train(demo, TERMS["sun"], recipe="paper", seed=3, n=60, **options).save("sun.h5")
        hits = tagsvm.search("sun.h5", demo)
        scores = hits.scores[np.argsort(hits.ids)][images.is_test]
        assert average_precision(images.labels.holding(["sun"])[images.is_test], scores) == pytest.approx(
            cell.ap, abs=1e-6
        )


def test_a_name_that_brown_lacks_still_matches_itself(with_lexicons, run, copy, edit_rows):
    edit_rows(copy, lambda row: {"tags": row["tags"].replace("sun", "bokeh")})
    ranked = run("rank", copy, "--terms", "bokeh", "--recipe", "paper")
    images = read_images(copy)
    tagged = set(np.array(images.ids)[images.tags.holding(["bokeh", "bokehs"])])
    assert {row["id"] for row in ranked.rows[: len(tagged)]} == tagged
    assert "The corpus lacks the name" in ranked.err
    run("rank", copy, "--terms", "xyzzy,bokeh", "--recipe", "paper").refused("Brown corpus holds none of")


def test_a_missing_lexicon_is_downloaded_once_to_the_cache(mirror, monkeypatch, tmp_path):
    with pytest.raises(tagsvm.InputError, match=r"Missing: brown\.zip"):
        find_lexicons("brown")
    with zipfile.ZipFile(body := BytesIO(), "w") as archive:
        archive.writestr("brown/ca01", "The/at")
    monkeypatch.setitem(mirror.files, "brown.zip", Served(body.getvalue()))
    (path,) = find_lexicons("brown")
    assert path.is_relative_to(tmp_path / "cache")
    mirror.requests.clear()
    assert (find_lexicons("brown"), mirror.requests) == ([path], [])
