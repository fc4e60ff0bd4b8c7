import math

import numpy as np
import pytest

from tagsvm.method.flags import Flag
from tagsvm.method.matching import tag_matches
from tagsvm.method.relevance import TagScorer, concept_words
from tagsvm.method.similarity import SIMILARITIES
from tagsvm.method.text import stem_words
from tagsvm.method.wordsets import WordSets


def plain_similarity(metric, a, b, texts):
    n = len(texts)
    n1, n2 = sum(a in text for text in texts), sum(b in text for text in texts)
    n12 = sum(a in text and b in text for text in texts)
    if metric == "cr":
        if n in (n1, n2):
            return 0.0
        return round(np.corrcoef([a in text for text in texts], [b in text for text in texts])[0, 1], 13)
    if n12 == 0:
        return 0.0
    if metric in ("mmi", "mpmi"):
        n1, n2 = max(n1 - n12, 1), max(n2 - n12, 1)
    return math.log(n * n12 / (n1 * n2)) * (n12 / n if metric in ("mi", "mmi") else 1)


def plain_relevance(equation, r, tags, words, terms):
    def best(word, others):
        return max(r[word, other] for other in others)

    if not tags:
        return 0.0
    if equation == 14:
        return sum(best(w, tags) for w in words) / len(words) + sum(best(t, words) for t in tags) / len(tags)
    total = sum(best(w, tags) * best(w, terms) for w in words)
    for t in tags:
        nearest = max(sorted(words), key=lambda w: r[w, t])
        total += best(t, words) * best(nearest, terms)
    return total / (len(words) + len(tags))


@pytest.mark.parametrize("equation", [17, 14])
@pytest.mark.parametrize("metric", SIMILARITIES)
@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_a_plain_loop(seed, metric, equation):
    rng = np.random.default_rng(seed)
    vocabulary = [f"w{index}" for index in range(16)]
    texts = [{"w0", *map(str, rng.choice(vocabulary[:13], rng.integers(1, 6)))} for _ in range(30)]
    images = [set(map(str, rng.choice(vocabulary, rng.integers(0, 6)))) for _ in range(60)]
    corpus = WordSets.from_lists(texts)
    known = set(corpus.vocabulary)
    r = {(a, b): plain_similarity(metric, a, b, texts) for a in known for b in known}
    terms, synonyms = ["w3", "w1", "w15"], ["w7", "w0", "w2", "w14"]
    expected = [
        plain_relevance(equation, r, tags & known, {*terms, *synonyms} & known, set(terms) & known)
        for tags in images
    ]
    scorer = TagScorer(WordSets.from_lists(images), corpus)
    (both,) = scorer.compare(concept_words(terms, synonyms, corpus), [metric])
    assert both[0 if equation == 17 else 1] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("pmi", math.log(1.5)),
        ("mi", 0.3 * math.log(1.5)),
        ("mpmi", math.log(15)),
        ("mmi", 0.3 * math.log(15)),
        ("cr", 6**-0.5),
    ],
)
def test_similarities_by_hand(metric, expected):
    assert SIMILARITIES[metric](10, np.array([4.0]), np.array([5.0]), np.array([3.0])) == pytest.approx(
        [expected]
    )


def test_a_stop_word_counts_only_for_the_concept_that_has_it_as_a_term():
    tags = WordSets.from_lists([["can", "tin"], ["tin"], ["can"], ["dog"], ["dog", "can"]]).rename(stem_words)
    scorer = TagScorer(tags, tags)
    dog = scorer.scores(concept_words(["dog"], ["can"], tags), "cr")
    assert (dog[2], dog[3]) == (0, dog[4])
    assert scorer.scores(concept_words(["can"], [], tags), "cr")[2] == pytest.approx(1)


@pytest.mark.parametrize("metric", SIMILARITIES)
def test_a_name_that_the_corpus_lacks_matches_itself_as_strongly_as_any_word(metric):
    corpus = WordSets.from_lists([["dog"], ["dog", "cat"], ["cat"], ["cat", "sky"], ["sea"], ["sea"]])
    words = ["dog", "cat", "sky", "sea"]
    tags = WordSets.from_lists([["bokeh"], ["okapi"], *([word] for word in words)])
    scorer = TagScorer(tags, corpus)
    strongest = max(scorer.scores(concept_words([word], [], corpus), metric).max() for word in words)
    concept = concept_words(["bokeh"], [], corpus, tags)
    assert concept.unknown == ("bokeh",)
    assert scorer.scores(concept, metric) == pytest.approx([strongest, 0, 0, 0, 0, 0])


def test_a_name_that_is_in_neither_corpus_nor_pool_changes_nothing():
    corpus = WordSets.from_lists([["dog"], ["cat"]])
    assert concept_words(["okapi", "dog"], [], corpus, corpus) == concept_words(["dog"], [], corpus)


def test_no_term_in_the_corpus_leaves_no_words():
    corpus = WordSets.from_lists([["dog"], ["cat"]])
    concept = concept_words(["okapi"], ["dog"], corpus)
    assert concept.words == []
    assert not TagScorer(corpus, corpus).scores(concept, "cr").any()


@pytest.mark.parametrize(
    ("dogs", "puppies", "count", "flags"),
    [(10, 5, 10, ()), (9, 1, 10, (Flag.ANY_TERM,)), (8, 1, 9, (Flag.FEW_MATCHES,))],
)
def test_matches_fall_back_to_any_term(dogs, puppies, count, flags):
    tags = WordSets.from_lists([["Dogs"]] * dogs + [["puppies"]] * puppies + [["hot dog"]] * 20).rename(
        stem_words
    )
    matches, found = tag_matches(tags, ["dog", "puppy"])
    assert (matches.sum(), found) == (count, flags)
