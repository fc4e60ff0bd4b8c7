import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tagsvm.method.matching import Keywords
from tagsvm.method.recipe.quality import held_out_auc
from tagsvm.method.recipe.targets import tag_scores, without_tag_count
from tagsvm.method.relevance import TagScorer
from tagsvm.method.wordsets import WordSets


def test_the_name_then_related_tags_then_the_rest():
    lists = [["dog", "leash"]] * 12 + [["leash", "park"]] * 3 + [["sea"]] * 30 + [[]]
    keywords = Keywords(WordSets.from_lists(lists))
    pool = keywords.sets
    scores = tag_scores(TagScorer(pool, pool), pool, keywords, ["Dogs"])
    assert scores[0] > scores[12] > scores[-1] == 0 > scores[15]

    others = WordSets.from_lists([["dog", "leash", "unseen"], ["leash", "park"]])
    np.testing.assert_allclose(
        tag_scores(TagScorer(others, pool), others, keywords, ["Dogs"]), scores[[0, 12]]
    )


def test_the_number_of_tags_leaves_no_trace():
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 20, 2000)
    content = rng.normal(size=2000)
    targets = without_tag_count(content + 0.2 * np.log1p(counts), counts)
    assert np.corrcoef(targets, np.log1p(counts))[0, 1] == pytest.approx(0, abs=1e-9)
    assert np.corrcoef(targets, content)[0, 1] > 0.99


@pytest.mark.parametrize("counts", [(1, 0), (1, 2), (2, 1)])
def test_a_concept_that_decides_the_number_of_tags_is_spared(counts):
    is_dog = np.arange(100) < 20
    np.testing.assert_allclose(
        without_tag_count(is_dog, np.where(is_dog, *counts)), np.where(is_dog, 2, -0.5)
    )


def test_the_auc_is_scikit_learns_with_a_burst_counted_once():
    rng = np.random.default_rng(0)
    scores = rng.integers(10, size=100) * 1.0
    matches = np.arange(100) < 30
    groups = np.arange(100).clip(19)
    expected = roc_auc_score(matches, scores, sample_weight=np.where(groups == 19, 1 / 20, 1))
    assert held_out_auc(scores, matches, ~matches, groups)[0] == pytest.approx(expected)
