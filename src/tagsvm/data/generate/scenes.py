"""What generated images truly show."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scenes:
    """Each image has a setting, such as a coast or a party, that makes some concepts and tags likely."""

    settings: np.ndarray  # (images,) integers from 0
    labels: np.ndarray  # (images, concepts) true where the concept is shown
    nearness: np.ndarray  # (images, concepts) about N(0, 1); the images nearest a concept show it


def draw_scenes(
    rng: np.random.Generator, images: int, priors: np.ndarray, settings: int, clustering: float = 0.15
) -> Scenes:
    """Concepts that occur together through their settings, each in its prior's share of the images.

    With more `clustering`, busy images show more concepts and more images show none.
    """
    setting = rng.integers(settings, size=images)
    affinity = rng.standard_normal((settings, len(priors)), np.float32)
    busyness = rng.standard_normal((images, 1), np.float32)
    chance = rng.standard_normal((images, len(priors)), np.float32)
    nearness = 0.6 * affinity[setting] + clustering * busyness + 0.79 * chance
    labels = np.column_stack(
        [column > np.quantile(column, 1 - prior) for column, prior in zip(nearness.T, priors, strict=True)]
    )
    return Scenes(setting, labels, nearness)
