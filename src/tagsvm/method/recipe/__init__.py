"""Recipes: whole ways from tagged photos to detectors. `catalogue` lists the built-in ones."""
