import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer

from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.corpus import brown_tokens, read_brown, read_text_corpus
from tagsvm.data.lexicon import WordNet
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.errors import InputError
from tagsvm.method.relevance import concept_words
from tagsvm.method.text import STOP_WORDS, is_stop, stem_tokens, stem_words, term_stems
from tagsvm.method.wordsets import WordSets


@pytest.fixture(scope="module")
def corpora(real_data):
    return real_data / "nltk_data" / "corpora"


def test_stems_follow_porters_own_examples():
    words = ["caresses", "ponies", "relational", "hopping", "generalizations", "Clouds", "sky"]
    assert stem_words(words) == ["caress", "poni", "relat", "hop", "gener", "cloud", "sky"]


def test_several_words_are_run_together():
    assert stem_words(["hot dog", "Hot-Dogs", "hot_dog", "hotdog"]) == ["hotdog"] * 4


def test_composed_and_decomposed_accents_are_one_tag():
    assert len(set(stem_words(["caf\u00e9", "cafe\u0301"]))) == 1


def test_stop_words_are_marked_and_concept_names_are_not():
    assert [is_stop(stem) for stem in stem_words(["The", "don't", "fire", "cans"])] == [
        True,
        True,
        False,
        False,
    ]


def test_a_term_that_is_a_stop_word_meets_itself_and_its_plural():
    assert set(stem_words(["can", "cans"])) == set(term_stems(["can"]))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["", "a", "b", "B", "東京", "c d"]))))
def test_word_sets_equal_python_sets(lists):
    sets = WordSets.from_lists(lists).rename(lambda words: [word.lower() for word in words])
    expected = [sorted({word.lower() for word in words} - {""}) for words in lists]
    assert [sets.words(row) for row in range(len(sets))] == expected
    assert sets.holding(["b", "absent"]).tolist() == ["b" in words for words in expected]
    odd = sets.take(np.arange(len(lists)) % 2 == 1)
    assert [odd.words(row) for row in range(len(odd))] == expected[1::2]
    assert odd.vocabulary == sorted({word for words in expected[1::2] for word in words})


def test_table_one(corpora):
    terms = read_concepts(OFFICIAL["nuswide"].terms)["coral"]
    wordnet = WordNet(corpora / "wordnet.zip")
    words = concept_words(terms, wordnet.concept_synonyms(terms), read_brown(corpora / "brown.zip")).words
    assert words == ["coral", "leatherneck", "marin", "maritim", "nautic", "ocean", "reef", "sea"]
    related = wordnet.related_words(["dog"])
    assert related[0] == "dog"
    assert {"canine", "puppy", "pack"} <= set(related)


def test_browns_published_counts(corpora):
    counts = [sum(1 for _ in brown_tokens(corpora / "brown.zip", unit)) for unit in ("paragraph", "sentence")]
    assert counts == [15_667, 57_340]


def test_stems_agree_with_nltk_on_brown(corpora):
    tokens = {token.lower() for text in brown_tokens(corpora / "brown.zip") for token in text}
    words = sorted(word for word in tokens - STOP_WORDS if word.isalpha())
    other = PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM)
    differing = [
        stem for word, stem in zip(words, stem_tokens(words), strict=True) if other.stem(word) != stem
    ]
    # Porter's own code undoubles only the consonants that English usually doubles: "trekked" keeps its kk.
    assert all(stem[-1] == stem[-2] for stem in differing)
    assert len(differing) < 5


def test_a_text_corpus_has_one_text_a_line(tmp_path):
    (path := tmp_path / "texts.txt").write_bytes(b"\xef\xbb\xbfDogs bark.\r\n\r\nA dog, running\r\n")
    corpus = read_text_corpus(path)
    assert [[stem for stem in corpus.words(row) if not is_stop(stem)] for row in range(len(corpus))] == [
        ["bark", "dog"],
        ["dog", "run"],
    ]
    path.write_bytes(b"caf\xe9\nx\n")
    with pytest.raises(InputError, match="UTF-8"):
        read_text_corpus(path)


def test_a_text_corpus_reads_alike_from_a_word_processor(tmp_path):
    (path := tmp_path / "texts.txt").write_text("cafe\u0301 o\u2019clock\ncafé o'clock\n", encoding="utf-8")
    corpus = read_text_corpus(path)
    assert corpus.words(0) == corpus.words(1) == ["café", "o'clock"]


def test_vowel_signs_stay_in_their_words(tmp_path):
    (path := tmp_path / "texts.txt").write_text("कुत्ता, बिल्ली\ndog\n", encoding="utf-8")
    assert read_text_corpus(path).words(0) == stem_words(["कुत्ता", "बिल्ली"])
