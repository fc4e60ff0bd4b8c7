import pytest

from tagsvm import InputError
from tagsvm.data.decisions import read_decisions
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
