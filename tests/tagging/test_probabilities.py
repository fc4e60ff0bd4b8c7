import numpy as np
import pytest
from scipy.special import expit, logit

from tagsvm.method.recipe.interface import Quality
from tagsvm.method.tagging import CUT_OFF, fit_curves


def fit(scores, is_tagged, has_keywords, text_weight=0):
    others = scores[has_keywords & ~is_tagged]
    auc = (scores[is_tagged, None] > others).mean() if is_tagged.any() and len(others) else np.nan
    count = int(is_tagged.sum())
    return fit_curves(scores, is_tagged, has_keywords, Quality(auc, count, count, False, 0, text_weight))


def library(separation, prevalence, tagged_share, size=6000):
    """Normal scores, on which the true probability is known. A third of the photos have no keywords."""
    rng = np.random.default_rng(0)
    shows = rng.random(size) < prevalence
    scores = rng.normal(separation * shows)
    has_keywords = rng.random(size) < 2 / 3
    is_tagged = shows & has_keywords & (rng.random(size) < tagged_share)
    missing = np.where(has_keywords, 1 - tagged_share, 1)
    true = expit(separation * (scores - separation / 2) + logit(prevalence) + np.log(missing))
    return scores, is_tagged, has_keywords, true


@pytest.mark.parametrize("tagged_share", [0.15, 0.8])
@pytest.mark.parametrize("prevalence", [0.05, 0.25, 0.6])
@pytest.mark.parametrize("separation", [4, 7])
def test_suggestions_are_nearly_those_of_the_true_probability(separation, prevalence, tagged_share):
    *photos, true = library(separation, prevalence, tagged_share)
    lacks = ~photos[1]
    ours = fit(*photos).probabilities(*photos)[lacks] >= CUT_OFF
    best = true[lacks] >= CUT_OFF
    assert (ours & best).sum() / (ours | best).sum() > 0.8


def test_a_missing_tag_counts_only_where_tags_are_seldom_missing():
    careful, careless = (fit(*library(4, 0.2, share)[:3]) for share in (0.9, 0.1))
    middle = np.abs(careful.without_keywords - 0.5).argmin()
    assert careful.with_other_keywords[middle] < 0.25
    assert np.allclose(careless.with_other_keywords, careless.without_keywords, atol=0.05)


def test_a_few_tags_on_a_common_style_do_not_claim_all_its_photos():
    scores, is_tagged, has_keywords, _ = library(2, 0.3, 0.012)
    probabilities = fit(scores, is_tagged, has_keywords).probabilities(scores, is_tagged, has_keywords)
    assert (probabilities >= CUT_OFF).sum() < 10 * is_tagged.sum() < 200


def test_a_common_thing_is_found_from_its_few_clearest_photos_if_the_name_bears_them_out():
    scores, _, has_keywords, true = library(4, 0.3, 0, size=2000)
    clearest = np.argsort(-scores * has_keywords)[:150:10]
    photos = (scores, np.isin(np.arange(2000), clearest), has_keywords)
    named, private = (fit(*photos, weight).probabilities(*photos) >= CUT_OFF for weight in (1, 0))
    best = true >= CUT_OFF
    assert (named & best).sum() / (named | best).sum() > 0.8
    assert private.sum() < best.sum() / 2


def test_tags_in_the_tail_of_one_bell_curve_claim_few_photos_whatever_the_name():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=3000)
    is_tagged = rng.random(3000) < 0.005 * np.exp(1.5 * scores)
    photos = (scores, is_tagged, np.ones(3000, bool))
    probabilities = fit(*photos, text_weight=1).probabilities(*photos)
    assert (probabilities[~is_tagged] >= CUT_OFF).sum() < is_tagged.sum() / 2


def test_probabilities_rise_with_the_score_whatever_its_units():
    scores, *masks, _ = library(2, 0.1, 0.3)
    curves = fit(scores, *masks)
    assert (np.diff([curves.without_keywords, curves.with_other_keywords, curves.tagged]) > 0).all()
    moved = 40 * scores - 7
    assert np.allclose(fit(moved, *masks).probabilities(moved, *masks), curves.probabilities(scores, *masks))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("tagged", [0, 5, 20])
@pytest.mark.parametrize("scores", [np.zeros(20), np.arange(20.0), np.repeat([1.0, 0.0], [5, 15])])
def test_odd_scores_and_tags_give_probabilities(scores, tagged):
    photos = (scores, np.arange(20) < tagged, np.ones(20, bool))
    probabilities = fit(*photos).probabilities(*photos)
    assert ((probabilities > 0) & (probabilities < 1)).all()
