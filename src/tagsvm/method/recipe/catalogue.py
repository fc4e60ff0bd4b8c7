"""The built-in recipes and their options. Each imports its code when it runs, to keep a dry run quick."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from tagsvm.method.recipe.interface import Concepts, Pool, Trained
from tagsvm.method.registry import by_name, recipe

if TYPE_CHECKING:
    from tagsvm.method.wordsets import WordSets


@recipe("Refined recipe")
def refined(pool: Pool, concepts: Concepts) -> Trained:
    """Kernel ridge regression on soft targets from all the tags, with the name's text as a prior."""
    from tagsvm.method.recipe.refined import learn

    return learn(pool, concepts).trained


@recipe("The paper's recipe")
def paper(
    pool: Pool,
    concepts: Concepts,
    *,
    n: int = 2000,
    selection: str = "top_bottom",
    method: str = "s_svm",
    kernel: str = "nonlinear",
    corpus: WordSets | None = None,
    synonyms: Callable[[Sequence[str]], Iterable[str]] | None = None,
) -> Trained:
    """Weighted SVMs on 2N photos, by default with the selection and weighting that the paper finds best."""
    from tagsvm.method.recipe.paper import PaperRecipe

    return PaperRecipe(n, selection, method, kernel, corpus, synonyms).train(pool, concepts)


@recipe("Logistic regression on the name")
def logistic(pool: Pool, concepts: Concepts, *, c: float = 1.0) -> Trained:
    """Logistic regression on whether the name is a tag, over all features side by side."""
    from tagsvm.method.recipe.baselines import logistic_regression

    return logistic_regression(pool, concepts, c)


@recipe("Neighbour voting")
def neighbour_voting(
    pool: Pool, concepts: Concepts, *, k: int | None = None, voters: int = 20_000
) -> Trained:
    """How many of a photo's k nearest neighbours have the name as a tag, less the number expected."""
    from tagsvm.method.recipe.baselines import vote

    return vote(pool, concepts, k, voters)


@recipe("Zero-shot")
def zero_shot(pool: Pool, concepts: Concepts) -> Trained:
    """The cosine to the name's text embedding. It reads no tags."""
    from tagsvm.method.recipe.baselines import text_similarity

    return text_similarity(pool, concepts)


@recipe("Ceiling: true labels")
def ceiling(pool: Pool, concepts: Concepts) -> Trained:
    """The refined recipe's regression on the pool's true labels."""
    from tagsvm.method.recipe.baselines import from_labels

    return from_labels(pool, concepts)


RECIPES = by_name(refined, paper, logistic, neighbour_voting, zero_shot, ceiling)
