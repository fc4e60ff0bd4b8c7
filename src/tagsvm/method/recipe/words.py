"""What a feature's text side says of a concept, and how far the pool's tags bear it out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tagsvm.method.fusion import Part
from tagsvm.method.recipe.interface import Concepts, Pool
from tagsvm.method.recipe.targets import spread
from tagsvm.method.svm.threads import serial_blas

# Some photos are near every word. Taking off these words' mean leaves what belongs to the name.
GENERAL_WORDS = ["photo", "image", "picture", "thing", "object", "scene", "view"]
LIKELY_COSINE = 0.09  # where SigLIP 2's hits for a bare name end
CHUNK = 4096

USUAL_LIFT = 2.0  # of a detector that works
LEAST_LIFT = 1.0  # that the text is compared with
# The text's lift as a share of the first detector's. Private names stay below this, plain nouns above.
TRUST_RANGE = (0.55, 0.8)
HALF_WEIGHT_SHOTS = 3  # tagged shots at which the tags get half of their weight


def name_vectors(pool: Pool, concepts: Concepts, also: Sequence[str] = ()) -> dict[str, np.ndarray]:
    """For each feature that has a text side, the embeddings of the bare names, and then of more words."""
    words = [terms[0].replace("_", " ") for terms in concepts.values()] + list(also)
    return {name: one.embed_text(words) for name, one in pool.features.items() if one.embed_text}


class TextScores:
    """By a concept's index, its name's standardised similarity to each photo; 0 with no text side.

    Names outside the mask `refined` stay bare, so that they rank as zero-shot search does.
    """

    def __init__(self, pool: Pool, concepts: Concepts, refined: np.ndarray) -> None:
        self._vectors = {}
        self._scores = np.zeros((len(concepts), len(pool)), np.float32)
        for feature, rows in name_vectors(pool, concepts, GENERAL_WORDS).items():
            names, general = np.split(rows, [len(concepts)])
            vectors = self._vectors[feature] = names - np.outer(refined, general.mean(axis=0))
            with serial_blas():
                for start in range(0, len(pool), CHUNK):
                    chunk = slice(start, start + CHUNK)
                    self._scores[:, chunk] += vectors @ pool.values(feature, chunk).T
        self._means = self._scores.mean(axis=1, dtype=np.float64)
        self._spreads = np.array([spread(scores) for scores in self._scores])

    def __getitem__(self, index: int) -> np.ndarray:
        return (self._scores[index] - self._means[index]) / self._spreads[index]

    def threshold(self, index: int) -> float:
        """The score at which a bare name's likely hits end."""
        return float((LIKELY_COSINE - self._means[index]) / self._spreads[index])

    def added_to(self, parts: dict[str, Part], factors: np.ndarray) -> dict[str, Part]:
        """Parts whose late fusion gains these scores, each concept's times its factor."""
        parts = dict(parts)
        scales = factors / self._spreads * len(parts)
        offsets = -scales * self._means / max(len(self._vectors), 1)
        for feature, vectors in self._vectors.items():
            models = [
                replace(model, weights=scale * vector, bias=model.bias + offset, constant=False)
                if scale
                else model
                for model, vector, scale, offset in zip(
                    parts[feature].models, vectors, scales, offsets, strict=True
                )
            ]
            parts[feature] = replace(parts[feature], models=models)
        return parts


def lift(scores: np.ndarray, matches: np.ndarray) -> float:
    """How near the top the tagged photos rank, on a log scale: 0 by chance, and 3.6 at the top 1%."""
    ahead = len(scores) - np.searchsorted(np.sort(scores), scores[matches])
    return float(np.log(len(scores) / ahead).mean() - 1)


def blend_weights(tag_lift: float, text_lift: float, shots: int) -> tuple[float, float]:
    """The weights, each from 0 to 1, of the tags' detector and of the text, given their held-out lifts.

    One imagined shot, which both explain well, joins the tagged ones. So the text starts out trusted.
    """
    ratio = (shots * text_lift + USUAL_LIFT) / (shots * max(tag_lift, LEAST_LIFT) + USUAL_LIFT)
    text = float(np.interp(ratio, TRUST_RANGE, (0, 1)))
    return 1 - text * HALF_WEIGHT_SHOTS / (shots + HALF_WEIGHT_SHOTS), text
