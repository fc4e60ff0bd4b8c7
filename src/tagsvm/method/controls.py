"""Controls: experiments that tell the effect of weights from that of smaller costs or smaller sets."""

import numpy as np


def class_mean_weights(weights: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """Each image gets its class's mean weight, so each class costs as much in all as before."""
    means = [weights[members].mean() if members.any() else 0.0 for members in (positive, ~positive)]
    return np.where(positive, *means)


def cut_to_size(positive: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """The sorted positions of a random part of a training set, with the same share of positives."""
    positives, negatives = np.flatnonzero(positive), np.flatnonzero(~positive)
    wanted = round(size * len(positives) / len(positive))
    if len(positives) and len(negatives) and size > 1:
        wanted = min(max(wanted, 1), size - 1)
    drawn = [rng.permutation(positives)[:wanted], rng.permutation(negatives)[: size - wanted]]
    return np.sort(np.concatenate(drawn))
