import pytest

from tagsvm.method.matching import Keywords
from tagsvm.method.wordsets import WordSets


def match(tag, term, synonyms=()):
    return Keywords(WordSets.from_lists([[tag]]), synonyms).holding([term])[0]


@pytest.mark.parametrize(
    "pair",
    [
        "dog/Dogs", "sky/SKIES", "ski/skis", "child/Children", "leaf/leaves", "woman/women", "bus/buses",
        "mouse/mice", "hot dog/Hot_Dogs", "Seagull/Seagulls", "selfie/selfies", "Straße/STRASSE",
        "Smith, John/smith john", "café/cafe\u0301", "can/cans", "!/!", "dog/\uff44\uff4f\uff47",
    ],
)  # fmt: skip
def test_case_separators_and_number_do_not_matter(pair):
    one, other = pair.split("/")
    assert match(one, other)
    assert match(other, one)


@pytest.mark.parametrize(
    "pair",
    [
        "ski/skies", "ski/skiing", "Andrea/Andreas", "andrea/andreas", "Luca/Lucas", "William/Williams",
        "new/news", "universe/university", "paint/painting", "dog/hot dog", "Smith/Smith, John", "C#/C++",
    ],
)  # fmt: skip
def test_a_shared_stem_is_no_match(pair):
    one, other = pair.split("/")
    assert not match(one, other)
    assert not match(other, one)


def test_synonyms_join_in_any_case_and_number_and_through_a_shared_word():
    synonyms = [["dog", "Hund"], ["chien", "hund", "hound"], ["cat", "Katze"]]
    assert match("HOUNDS", "dogs", synonyms)
    assert not match("Katze", "dog", synonyms)


def test_spellings_are_counted_as_written():
    keywords = Keywords(WordSets.from_lists([["Dog"], ["dogs", "cat"], ["dogs"]]))
    assert list(keywords.spellings(["dog"]).items()) == [("dogs", 2), ("Dog", 1)]
