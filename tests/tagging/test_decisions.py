import pytest

from tagsvm import InputError
from tagsvm.data.decisions import keep_decisions, read_decisions
from tagsvm.method.wordsets import WordSets
from tagsvm.tool.reviewed import with_decisions
from tests.tagging.conftest import save_decisions


def test_the_latest_decision_holds_wherever_it_lies(tmp_path, downloads):
    older = {("a", "dog"): True, ("b", "dog"): True, ("c", "dog"): True}
    save_decisions(tmp_path / "tagsvm-decisions.json", tmp_path, older, "2029")
    save_decisions(downloads / "tagsvm-decisions-x.json", tmp_path, {("a", "dog"): False, ("b", "dog"): None})
    assert read_decisions(tmp_path) == {("a", "dog"): False, ("c", "dog"): True}


def test_downloads_count_only_for_the_photos_that_were_reviewed(tmp_path, downloads):
    decisions = {("1.jpg", "dog"): True, ("../other/2.jpg", "dog"): False}
    save_decisions(downloads / "tagsvm-decisions.json", tmp_path / "photos/2019", decisions)
    assert read_decisions(tmp_path / "photos") == {("2019/1.jpg", "dog"): True, ("other/2.jpg", "dog"): False}
    assert read_decisions(tmp_path / "photos/2020") == {}


def test_a_subfolders_accents_are_composed_as_in_ids(tmp_path, downloads):
    save_decisions(downloads / "tagsvm-decisions.json", tmp_path / "cafe\u0301", {("a", "dog"): True})
    assert read_decisions(tmp_path) == {("café/a", "dog"): True}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"tagsvm_kind": "decisions", "format_version": 2, "decisions": []}',
        '{"tagsvm_kind": "decisions", "format_version": 1, "decisions": [{"id": 1}]}',
    ],
)
def test_a_damaged_file_is_named(tmp_path, text):
    (tmp_path / "tagsvm-decisions.json").write_text(text)
    with pytest.raises(InputError, match=r"tagsvm-decisions\.json holds no decisions"):
        read_decisions(tmp_path)


def test_decisions_meet_tags_in_any_spelling():
    decisions = {("a", "dog"): False, ("b", "DOG"): False, ("b", "dog"): True, ("gone", "dog"): True}
    tags = WordSets.from_lists([["Dog", "sea"], []])
    kept, rejected = with_decisions(
        ["a", "b"], tags, decisions, lambda words: [word.lower() for word in words]
    )
    assert [kept.words(0), kept.words(1)] == [["sea"], ["dog"]]
    assert [rejected.words(0), rejected.words(1)] == [["dog"], []]


def test_a_moved_library_keeps_its_decisions_when_more_are_made(tmp_path, downloads):
    (library := tmp_path / "photos").mkdir()
    save_decisions(saved := downloads / "tagsvm-decisions.json", library, {("a", "dog"): False})
    keep_decisions(library)
    moved = library.rename(tmp_path / "moved")
    save_decisions(saved, moved, {("b", "dog"): True})
    keep_decisions(moved)
    saved.unlink()
    assert read_decisions(moved) == {("a", "dog"): False, ("b", "dog"): True}


def test_a_named_file_counts_for_another_folder_only_if_its_own_is_gone(tmp_path, caplog):
    (reviewed := tmp_path / "2019").mkdir()
    save_decisions(file := tmp_path / "mine.json", reviewed, {("IMG_1.jpg", "dog"): True})
    assert read_decisions(tmp_path / "2020", file) == {}
    assert "mine.json is not used" in caplog.text
    assert read_decisions(reviewed.rename(tmp_path / "2020"), file) == {("IMG_1.jpg", "dog"): True}


def test_photos_in_the_downloads_folder_get_no_other_librarys_decisions(tmp_path, downloads):
    save_decisions(downloads / "tagsvm-decisions-x.json", tmp_path / "unplugged", {("a", "dog"): True})
    assert read_decisions(downloads) == {}


@pytest.mark.parametrize("written", ["photos", "photos/2019"])
def test_kept_decisions_hold_for_the_folders_above_and_below(tmp_path, downloads, written):
    (part := tmp_path / "photos/2019").mkdir(parents=True)
    save_decisions(saved := downloads / "tagsvm-decisions-x.json", part, {("may/a", "dog"): False})
    keep_decisions(tmp_path / written)
    saved.unlink()
    assert read_decisions(part, ids=["may/a"]) == {("may/a", "dog"): False}
    assert read_decisions(part.parent, ids=["2019/may/a"]) == {("2019/may/a", "dog"): False}
