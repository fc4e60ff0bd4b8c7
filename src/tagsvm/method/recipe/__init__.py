"""The refined recipe: kernel ridge regression on soft targets from the pool's own tags."""
