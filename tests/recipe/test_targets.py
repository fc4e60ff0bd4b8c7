import numpy as np
import pytest

from tagsvm.method.recipe.targets import lookalike_scores, tag_scores, without_keenness
from tagsvm.method.relevance import TagScorer
from tagsvm.method.wordsets import WordSets


def test_the_name_then_related_tags_then_the_rest():
    lists = [["dog", "leash"]] * 12 + [["leash", "park"]] * 3 + [["sea"]] * 30 + [[]]
    pool = WordSets.from_lists(lists)
    scores = tag_scores(TagScorer(pool, pool), pool, ["Dogs"])
    assert scores[0] > scores[12] > scores[-1] == 0 > scores[15]

    others = WordSets.from_lists([["dog", "leash", "unseen"], ["leash", "park"]])
    np.testing.assert_allclose(tag_scores(TagScorer(others, pool), others, ["Dogs"]), scores[[0, 12]])


def test_keenness_leaves_no_trace_of_the_number_of_tags():
    rng = np.random.default_rng(0)
    counts, content = rng.integers(0, 20, 2000), rng.normal(size=2000)
    pool = WordSets.from_lists(map(str, range(count)) for count in counts)
    targets = without_keenness(pool, content + 0.2 * np.log1p(counts))
    assert np.corrcoef(targets, np.log1p(counts))[0, 1] == pytest.approx(0, abs=1e-9)
    assert np.corrcoef(targets, content)[0, 1] > 0.99


@pytest.mark.parametrize(
    ("dog", "other"), [(["dog"], []), (["dog"], ["sea", "sky"]), (["dog", "rex"], ["x"])]
)
def test_keenness_spares_a_concept_that_decides_the_number_of_tags(dog, other):
    is_dog = np.arange(100) < 20
    pool = WordSets.from_lists(dog if one else other for one in is_dog)
    np.testing.assert_allclose(without_keenness(pool, is_dog), np.where(is_dog, 2, -0.5))


def test_lookalikes_by_hand():
    pool = WordSets.from_lists([["a"], ["a", "b"], ["a", "own"], ["b"], [], ["b"]])
    looks = np.array([1.0, 1, 1, -1, -1, -1])  # already standardised
    # Tag a has two other photos at 1, and two average ones join them. Tag b averages 0 at best.
    np.testing.assert_allclose(lookalike_scores(pool, looks), [0.5, 0.5, 0.5, 0, 0, 0])
