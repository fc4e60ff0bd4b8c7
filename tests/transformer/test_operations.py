import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core.codegen import get_host_cpu_features
from scipy.cluster import hierarchy
from scipy.special import softmax

from tagsvm.method.transformer import linear
from tagsvm.method.transformer.attention import attend
from tagsvm.method.transformer.linear import Linear
from tagsvm.method.transformer.merging import merge_tokens
from tagsvm.method.transformer.tokens import gelu, layer_norm, rounded


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def restored(tokens):
    return tokens.steps[:, None] * (tokens.levels.astype(int) - tokens.zeros[:, None])


def assert_rounded(tokens, expected):
    spans = expected.max(axis=1, initial=0) - expected.min(axis=1, initial=0)
    assert (abs(restored(tokens) - expected) <= spans[:, None] / 254 * 0.501).all()


def test_tokens_are_rounded_each_by_its_own_range_and_zero_stays_zero():
    tokens = normal(0, 5, 128) * np.float32([[1], [1e4], [1e-4], [0], [1]])
    tokens[4] = abs(tokens[4]) + 3
    tokens[:3, :9] = 0
    assert_rounded(rounded(tokens), tokens)
    assert not restored(rounded(tokens))[tokens == 0].any()


def test_layer_norm_and_gelu_follow_their_equations():
    x = normal(0, 7, 192) * np.float32([[0.1], [1], [2], [3], [5], [50], [2000]]) + 1
    gain, bias = normal(1, 2, 192)
    standard = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)
    assert_rounded(layer_norm(x, gain, bias), standard * gain + bias)
    assert_rounded(gelu(x), x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))))


@pytest.mark.parametrize("count", [1, 6, 13])
def test_a_linear_layer_is_near_the_float_product(count):
    weight, bias, tokens = normal(0, 128, 256), normal(1, 128), normal(2, count, 256)
    layer = Linear.of(weight, bias)
    found = layer.apply(rounded(tokens))
    expected = tokens @ weight.T + bias
    assert np.linalg.norm(found - expected) < 0.015 * np.linalg.norm(expected)
    np.testing.assert_array_equal(layer.apply(rounded(tokens), add_to=expected.copy()), expected + found)


def test_skipping_zeros_changes_no_bit(monkeypatch):
    layer = Linear.of(normal(0, 128, 256), normal(1, 128))
    tokens = rounded(normal(2, 9, 256) * (normal(3, 9, 256) > 1.5))
    results = []
    for share in (0, 2):
        monkeypatch.setattr(linear, "SPARSE_SHARE", share)
        results.append(layer.apply(tokens))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize(("n_queries", "n_keys"), [(1, 5), (64, 64), (70, 67)])
def test_attention_counts_a_merged_token_as_often_as_its_size(n_queries, n_keys):
    queries, (keys, values) = 3 * normal(0, n_queries, 128), normal(1, 2, n_keys, 128)
    sizes = np.arange(n_keys) % 3 + 1
    found = attend(queries, keys, values, sizes.astype(np.float32))
    keys, values = keys.repeat(sizes, axis=0), values.repeat(sizes, axis=0)
    for head in (slice(64), slice(64, 128)):
        expected = softmax(queries[:, head] @ keys[:, head].T / 8, axis=1) @ values[:, head]
        np.testing.assert_allclose(found[:, head], expected, atol=2e-5)


def test_merging_gives_the_clusters_of_scipys_ward_linkage():
    tokens = normal(0, 70, 64)
    labels = hierarchy.fcluster(hierarchy.ward(tokens), 20, "maxclust")
    members = [labels == label for label in dict.fromkeys(labels)]
    means, sizes = merge_tokens(tokens.copy(), 20)
    assert sizes.tolist() == [one.sum() for one in members]
    np.testing.assert_allclose(means, [tokens[one].mean(axis=0) for one in members], atol=1e-5)


EVERY_OPERATION = """
import sys
import numpy as np
from tagsvm.method.transformer import attention, linear, merging, tokens

random = np.random.default_rng(0)
weight = random.standard_normal((128, 128), np.float32)
x = random.standard_normal((70, 128), np.float32)
# The largest levels by the largest weights: this would overflow 16 bits.
weight[0], weight[1], x[0] = 1, -1, 1
layer = linear.Linear.of(weight, x[1])
first = layer.apply(tokens.rounded(x))
assert np.allclose(first[0, :2] - x[1, :2], [128, -128], rtol=0.01)
x, sizes = merging.merge_tokens(layer.apply(tokens.layer_norm(first, x[2], x[3])), 66)
x = attention.attend(x / 50, x, x, sizes)
np.save(sys.argv[1], np.vstack([first, layer.apply(tokens.gelu(x)), layer.apply(tokens.gelu(x - 25))]))
"""


def on_processor(path, **environment):
    subprocess.run([sys.executable, "-c", EVERY_OPERATION, path], env=os.environ | environment, check=True)
    return np.load(path)


@pytest.mark.skipif("+avx2" not in get_host_cpu_features(), reason="compiles for lesser x86 processors")
@pytest.mark.parametrize("features", ["+avx2,+fma", "+fma"], ids=["AVX2", "portable"])
def test_another_processor_gives_the_same_bits(tmp_path, features):
    found = on_processor(tmp_path / "other.npy", NUMBA_CPU_NAME="x86-64", NUMBA_CPU_FEATURES=features)
    np.testing.assert_array_equal(found, on_processor(tmp_path / "this.npy"))
