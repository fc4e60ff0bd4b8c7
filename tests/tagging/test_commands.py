import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tagsvm
from tagsvm.cli.parser import build_parser
from tagsvm.data.pictures.catalogue import SIGLIP2
from tests.tagging.conftest import COLOURS, FEATURES, PLANTED, contents, lacking, save_decisions

# Dies without any cleaning up, just before the seventh finished sidecar gets its name.
KILLED = """
import itertools, os, signal, sys
from tagsvm.cli.main import main
renames = itertools.count(1)
def hook(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".xmp") and next(renames) == 7:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
main(sys.argv[1:])
"""


def pairs(rows):
    return {(row["id"], row["keyword"]) for row in rows}


def written(fields):
    return {(name, word) for name, one in fields.items() for word in one["Subject"]} & lacking(*COLOURS)


def test_keywords_counts_and_says_what_can_be_learnt(run, library):
    (library / "broken.jpg").write_bytes(b"not a picture")
    done = run("keywords", library, *FEATURES)
    rows = {row["keyword"]: row for row in done.rows}
    assert (rows["dog"]["photos"], rows["dog"]["tags"]) == ("21", "dog | Dogs")
    assert {name for name, row in rows.items() if row["learnable"] == "1"} == set(COLOURS)
    assert float(rows["Nikon"]["auc"]) < 0.7 < float(rows["sea"]["auc"])
    assert "21 of 121 photos have no keyword" in done.err
    assert "Skipped broken.jpg" in done.err


def test_keywords_needs_no_pictures(run, tmp_path):
    (tmp_path / "images.csv").write_text("id,tags\na,dog\nb,Dog =1+a\nc,\n")
    rows = run("keywords", tmp_path).rows
    assert [(row["keyword"], row["photos"], row["auc"]) for row in rows] == [
        ("Dog", "2", ""),
        ("'=1+a", "1", ""),
    ]
    run("tag", tmp_path).refused("nothing to learn from")


def test_tag_suggests_what_photos_lack_and_changes_nothing(run, library):
    before = contents(library)
    rows = run("tag", library, *FEATURES, "--html", "review.html").rows
    assert pairs(rows) == lacking(*COLOURS)
    probabilities = [float(row["probability"]) for row in rows]
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0.3 <= probabilities[-1] <= probabilities[0] < 1
    assert contents(library) == before


def test_python_gives_the_same_tables(run, library):
    for name in ("tag", "audit"):
        table = getattr(tagsvm, name)(library, ["dog", "Smith, John"], features="colour_moments")
        printed = pd.DataFrame(run(name, library, *FEATURES, "--keywords", "Smith, John,DOGS").rows)
        pd.testing.assert_frame_equal(table, printed.astype({"probability": float}))
    assert tagsvm.keywords(library, features="colour_moments").attrs["without_keywords"] == 20


def test_named_keywords_that_cannot_be_learnt_are_told(run, library):
    done = run("tag", library, *FEATURES, "--keywords", "nikon,2019", "--keywords", "sea,dgo")
    assert pairs(done.rows) == lacking("sea")
    assert "the pixels do not tell them: 2019, Nikon." in done.err
    assert "'dgo' is left out" in done.err
    assert (
        run("tag", library, *FEATURES, "--keywords", "Nikon", "--html", "none.html").out
        == "id,keyword,probability\n"
    )
    run("tag", library, "--min-probability", 80).refused("from 0 to 1")


def test_top_is_each_photos_best(library, monkeypatch):
    everything = tagsvm.tag(library, min_probability=0, features="colour_moments")
    monkeypatch.setattr("tagsvm.tool.learning.SCORES_AT_A_TIME", 400)
    monkeypatch.setattr("tagsvm.tool.tagging.PAIRS_AT_A_TIME", 150)
    best = tagsvm.tag(library, top=2, features="colour_moments")
    assert best["id"].value_counts().tolist() == [2] * 120
    assert pairs(best.to_dict("records")) == pairs(everything.groupby("id").head(2).to_dict("records"))


def test_synonyms_and_exclusions(run, library):
    rows = run(
        "tag",
        library,
        *FEATURES,
        "--synonyms",
        "Hund,dog",
        "--exclude",
        "dog-2[5-9]*",
        "--exclude",
        "wall-2*",
    ).rows
    assert {name for name, keyword in pairs(rows) if keyword == "Hund"} == {f"dog-2{i}.jpg" for i in range(5)}
    assert {keyword for _, keyword in pairs(rows)} == {"Hund", "sea", "Smith, John"}


def test_audit_puts_the_wrong_keyword_first(run, library):
    rows = run("audit", library, *FEATURES).rows
    assert len(rows) == 81
    assert (
        pairs(row for row in rows if float(row["probability"]) < 0.5) == pairs(rows[:1]) == {(PLANTED, "dog")}
    )


def test_write_can_be_repeated_is_never_learnt_from_and_can_be_undone(run, library, exiftool):
    before = contents(library)
    fields_before = exiftool(library)
    first = run("tag", library, *FEATURES, "--write")
    fields = exiftool(library)
    assert written(fields) == pairs(first.rows) == lacking(*COLOURS)
    assert fields["dog-20.jpg"]["Rating"] == 4
    assert all("dog" in fields["dog-20.jpg"][field] for field in ("TagsList", "HierarchicalSubject"))
    assert len(fields["dog-21.jpg"]["Subject"]) == 2  # the picture's own keyword too
    after = contents(library)
    assert all(after[name] == before[name] for name in before if name.endswith(".jpg"))

    assert run("tag", library, *FEATURES, "--write").out == first.out
    assert contents(library) == after
    assert "Removed 10 keywords" in run("tag", library, "--undo", "--keywords", "Dogs").err
    assert written(exiftool(library)) == lacking(*COLOURS) - lacking("dog")
    assert "Removed 30 keywords" in run("tag", library, "--undo").err
    assert exiftool(library) == fields_before


def test_a_killed_write_leaves_whole_sidecars_and_can_be_undone(run, library, exiftool):
    names = set(contents(library))
    before = exiftool(library)
    assert (
        subprocess.run([sys.executable, "-c", KILLED, "tag", library, *FEATURES, "--write"]).returncode == -9
    )
    fields = exiftool(library)
    assert len(written(fields)) == 6
    assert not any({"Warning", "Error"} & set(one) for one in fields.values())
    assert fields["dog-20.jpg"]["Rating"] == 4
    assert run("tag", library, "--undo").status == 0
    assert (exiftool(library), set(contents(library))) == (before, names)


def test_decisions_steer_write_and_outlast_the_downloads(run, library, downloads, exiftool):
    run("tag", library, *FEATURES, "--write")
    decisions = {("dog-29.jpg", "dog"): False, ("sea-29.jpg", "Dogs"): True, (PLANTED, "dog"): False}
    save_decisions(saved := downloads / "tagsvm-decisions (1).json", library, decisions)
    run("tag", library, *FEATURES, "--write")
    fields = exiftool(library)
    assert "dog-29.jpg" not in fields
    assert "dog" in fields["sea-29.jpg"]["Subject"]

    saved.unlink()
    moved = library.rename("moved")
    assert pairs(run("tag", moved, *FEATURES, "--min-probability", 1).rows) == {("sea-29.jpg", "dog")}
    assert run("audit", moved, *FEATURES).rows[0] == {"id": PLANTED, "keyword": "dog", "probability": "0.0"}


def test_a_rejected_keyword_is_withdrawn_from_a_collection_with_a_table(run, library, downloads):
    names = sorted(path.stem for path in library.glob("*.jpg"))
    rows = [f"{name},{'dog' if 'dog' <= name < 'dog-20' else 'other'}" for name in names]
    (library / "images.csv").write_text("\n".join(["id,tags", *rows]))
    run("tag", library, *FEATURES, "--write")
    assert (library / "dog-29.jpg.xmp").exists()
    save_decisions(downloads / "tagsvm-decisions.json", library, {("dog-29", "dog"): False})
    assert "Removed 1 keyword that you have rejected" in run("tag", library, *FEATURES, "--write").err
    assert not (library / "dog-29.jpg.xmp").exists()


def test_an_accepted_keyword_is_suggested_however_rare(run, library, downloads):
    decisions = {("dog-29.jpg", "Rex"): True, ("dog-28.jpg", "2019"): True, ("dog-00.jpg", "dog"): True}
    save_decisions(downloads / "tagsvm-decisions.json", library, decisions)
    rows = run("tag", library, *FEATURES, "--min-probability", 1, "--html", "review.html").rows
    assert pairs(rows) == {("dog-29.jpg", "Rex"), ("dog-28.jpg", "2019")}


def test_an_accepted_keyword_does_not_count_against_a_photos_others(library, downloads):
    def probability():
        table = tagsvm.tag(library, "dog", min_probability=0, features="colour_moments")
        return table.set_index("id").at["wall-29.jpg", "probability"]

    before = probability()
    save_decisions(downloads / "tagsvm-decisions.json", library, {("wall-29.jpg", "Nikon"): True})
    assert probability() == pytest.approx(before, rel=0.01)


@pytest.mark.parametrize("decision", [("dog", False), ("boat", True)])
def test_a_decision_on_photos_without_keywords_says_nothing_of_other_keywords(tmp_path, downloads, decision):
    subjects = np.tile(["dog", "sea", "cat", "wall"], 100)
    values = np.random.default_rng(0).normal(size=(400, 16))
    values[:, :4] += 4 * np.tile(np.eye(4), (100, 1))
    (library := tmp_path / "photos").joinpath("features").mkdir(parents=True)
    np.savez(library / "features/x.npz", id=np.arange(400), values=values)
    rows = [f"{row},{subject * (row < 200)}" for row, subject in enumerate(subjects.tolist())]
    (library / "images.csv").write_text("\n".join(["id,tags", *rows]))
    seas = [str(row) for row in range(201, 400, 4)]
    keyword, accepted = decision

    def sea_results():
        table = tagsvm.tag(library, ["sea", keyword], min_probability=0)
        suggested = table[(table["keyword"] == "sea") & table["id"].isin(seas)]
        return suggested["probability"].mean(), tagsvm.train(library, "sea").training["held_out_auc"]

    before = sea_results()
    save_decisions(downloads / "tagsvm-decisions.json", library, {(one, keyword): accepted for one in seas})
    assert sea_results() == pytest.approx(before, abs=0.02)


def test_decisions_steer_the_next_training(library, downloads):
    def train(**options):
        detector = tagsvm.train(library, "dog", features="colour_moments", **options)
        hits = tagsvm.search(detector, library)
        return detector.training["matches"], hits.ids.index("dog-29.jpg")

    matches, place = train()
    decisions = {("dog-29.jpg", "dog"): False, ("dog-28.jpg", "dog"): True, ("dog-27.jpg", "dog"): True}
    save_decisions(Path("mine.json"), library, decisions)
    new_matches, new_place = train(decisions="mine.json")
    assert (matches, new_matches) == (21, 23)
    assert new_place > place


def test_search_takes_a_single_picture(run, library):
    run("train", library, *FEATURES, "--terms", "dog", "-o", "dog.h5")
    assert [row["id"] for row in run("search", "dog.h5", "photos/dog-29.jpg").rows] == ["photos/dog-29.jpg"]


def test_the_tutorial_runs_as_it_stands(run, library, monkeypatch):
    monkeypatch.setattr("tagsvm.tool.features.SIGLIP2", "colour_moments")  # no model is downloaded
    page = (Path(__file__).parents[2] / "docs/library-tutorial.md").read_text("utf-8")
    commands = [shlex.split(line) for line in re.findall(r"```sh\ntagsvm (.*)\n```", page)]
    assert len(commands) == 5
    sidecars = []
    for command in commands:
        done = run(*command)
        assert done.status == 0, done.err
        sidecars.append(len(list(library.glob("*.xmp"))))
    assert sidecars == [1, 1, 40, 1, 1]
    assert SIGLIP2 in page


@pytest.mark.parametrize(
    "command", ["train c -o x --terms", "rank c --terms", "harvest c --terms", "export r -o x --concept"]
)
def test_two_concepts_in_one_call_are_refused(command, capsys):
    *start, option = command.split()
    with pytest.raises(SystemExit):
        build_parser().parse_args([*start, option, "dog", option, "cat"])
    assert "'dog' and 'cat' are two concepts" in capsys.readouterr().err
