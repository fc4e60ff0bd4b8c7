"""What a researcher's own file imports to add methods to a study. docs/plugins.md is the manual."""

from tagsvm.method.recipe.interface import NotApplicable, linear_models
from tagsvm.method.registry import recipe, selection, similarity, tag_scorer, weighting

__all__ = ["NotApplicable", "linear_models", "recipe", "selection", "similarity", "tag_scorer", "weighting"]
