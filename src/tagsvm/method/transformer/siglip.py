"""The two towers of SigLIP 2, which place pictures and texts in one space."""

from collections.abc import Callable

import numpy as np

from tagsvm.method.transformer.attention import attend
from tagsvm.method.transformer.linear import Linear
from tagsvm.method.transformer.merging import merge_tokens
from tagsvm.method.transformer.tokens import RoundedTokens, gelu, layer_norm, rounded

LAYERS = 12
PATCH = 16  # pixels along one side
# From this layer's MLP on, a picture has this many tokens in place of 196. Earlier merging costs accuracy.
MERGING_LAYER = 6
MERGED_TOKENS = 128

Weights = Callable[[str], np.ndarray]  # a float32 tensor by its name in the publisher's file


def _pair(weights: Weights, name: str) -> tuple[np.ndarray, np.ndarray]:
    return weights(f"{name}.weight"), weights(f"{name}.bias")


def _unit(vector: np.ndarray) -> np.ndarray:
    return (vector / np.linalg.norm(vector.astype(np.float64))).astype(np.float32)


class _Perceptron:
    """The second half of a layer: the MLP and the norm before it."""

    def __init__(self, weights: Weights, name: str, norm: str) -> None:
        self._norm = _pair(weights, f"{name}.{norm}")
        self._widen = Linear.of(*_pair(weights, f"{name}.mlp.fc1"))
        self._narrow = Linear.of(*_pair(weights, f"{name}.mlp.fc2"))

    def update(self, tokens: np.ndarray) -> None:
        self._narrow.apply(gelu(self._widen.apply(layer_norm(tokens, *self._norm))), add_to=tokens)


class _SelfAttention:
    """The first half of a layer."""

    def __init__(self, weights: Weights, name: str) -> None:
        self._norm = _pair(weights, f"{name}.layer_norm1")
        self._query, self._key, self._value, self._out = (
            Linear.of(*_pair(weights, f"{name}.self_attn.{part}_proj")) for part in ("q", "k", "v", "out")
        )

    def update(self, tokens: np.ndarray, sizes: np.ndarray) -> None:
        normed = layer_norm(tokens, *self._norm)
        means = attend(self._query.apply(normed), self._key.apply(normed), self._value.apply(normed), sizes)
        self._out.apply(rounded(means), add_to=tokens)


def _layers(weights: Weights, tower: str) -> list[tuple[_SelfAttention, _Perceptron]]:
    names = (f"{tower}.encoder.layers.{number}" for number in range(LAYERS))
    return [(_SelfAttention(weights, name), _Perceptron(weights, name, "layer_norm2")) for name in names]


class _Patches:
    """The first tokens of a picture."""

    def __init__(self, weights: Weights) -> None:
        weight, bias = _pair(weights, "vision_model.embeddings.patch_embedding")
        weight = weight.transpose(0, 2, 3, 1).reshape(len(bias), -1)
        # The model wants (pixel - 127.5) / 127.5, but zero must lie on a whole level.
        bias = (bias + weight.sum(axis=1, dtype=np.float64) / 255).astype(np.float32)
        self._start = weights("vision_model.embeddings.position_embedding.weight") + bias
        # Faint textures need more than 8 bits here, so a second layer holds what the first rounded away.
        coarse = Linear.of(weight, np.zeros_like(bias))
        rest = weight - coarse.apply(rounded(np.eye(weight.shape[1], dtype=np.float32))).T
        self._layers = coarse, Linear.of(rest, coarse.bias)

    def embed(self, pixels: np.ndarray) -> np.ndarray:
        count = len(self._start)
        grid = len(pixels) // PATCH
        levels = pixels.reshape(grid, PATCH, grid, -1).swapaxes(1, 2).reshape(count, -1)
        patches = RoundedTokens(levels, np.full(count, 2 / 255, np.float32), np.full(count, 128, np.int32))
        tokens = self._start.copy()
        for layer in self._layers:
            layer.apply(patches, add_to=tokens)
        return tokens


class _Pooling:
    """One learnt query attends to a picture's tokens."""

    def __init__(self, weights: Weights) -> None:
        name = "vision_model.head"
        matrices, biases = (
            np.split(weights(f"{name}.attention.in_proj_{part}"), 3) for part in ("weight", "bias")
        )
        probe = weights(f"{name}.probe")[0].astype(np.float64)
        self._norm = _pair(weights, "vision_model.post_layernorm")
        self._query = (probe @ matrices[0].T + biases[0]).astype(np.float32)
        self._key, self._value = map(Linear.of, matrices[1:], biases[1:])
        self._out = Linear.of(*_pair(weights, f"{name}.attention.out_proj"))
        self._perceptron = _Perceptron(weights, name, "layernorm")

    def pool(self, tokens: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        normed = layer_norm(tokens, *self._norm)
        means = attend(self._query, self._key.apply(normed), self._value.apply(normed), sizes)
        pooled = self._out.apply(rounded(means))
        self._perceptron.update(pooled)
        return pooled[0]


class PictureTower:
    """Several threads may use one tower at once."""

    def __init__(self, weights: Weights) -> None:
        self._patches = _Patches(weights)
        self._layers = _layers(weights, "vision_model")
        self._pooling = _Pooling(weights)

    def embed(self, pixels: np.ndarray) -> np.ndarray:
        """The unit vector of (224, 224, 3) bytes."""
        tokens = self._patches.embed(pixels)
        sizes = np.ones(len(tokens), np.float32)
        for number, (attention, perceptron) in enumerate(self._layers):
            attention.update(tokens, sizes)
            if number == MERGING_LAYER:
                tokens, sizes = merge_tokens(tokens, MERGED_TOKENS)
            perceptron.update(tokens)
        return _unit(self._pooling.pool(tokens, sizes))


class TextTower:
    """Several threads may use one tower at once."""

    def __init__(self, weights: Weights) -> None:
        self._positions = weights("text_model.embeddings.position_embedding.weight")
        self._layers = _layers(weights, "text_model")
        self._norm = _pair(weights, "text_model.final_layer_norm")
        self._head = Linear.of(*_pair(weights, "text_model.head"))

    def embed(self, vocabulary_rows: np.ndarray) -> np.ndarray:
        """The unit vector of a text, given as the (64, width) rows of its tokens."""
        tokens = vocabulary_rows + self._positions
        sizes = np.ones(len(tokens), np.float32)
        for number, (attention, perceptron) in enumerate(self._layers, 1):
            attention.update(tokens, sizes)
            if number == LAYERS:
                tokens = tokens[-1:]  # the result is read from the last token alone
            perceptron.update(tokens)
        return _unit(self._head.apply(layer_norm(tokens, *self._norm))[0])
