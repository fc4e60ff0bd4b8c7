import numpy as np
import pytest

from tagsvm.errors import InputError
from tagsvm.method.svm.kernels import Kernel, kernel_matrix, pool_kernel


def distance(kind, a, b):
    if kind == "rbf":
        return sum((x - y) ** 2 for x, y in zip(a, b, strict=True))
    return sum(
        (x - y) ** 2 / (x + y) for x, y in zip(np.maximum(a, 0), np.maximum(b, 0), strict=True) if x + y
    )


def test_hand_worked_values():
    a, b = np.array([[1.0, 0, 3]]), np.array([[3.0, 0, 0]])
    assert kernel_matrix(Kernel("linear"), a, b) == 3
    assert kernel_matrix(Kernel("rbf", 0.1), a, b) == pytest.approx(np.exp(-1.3))
    assert kernel_matrix(Kernel("chi2", 0.5), a, b) == pytest.approx(np.exp(-2))
    # Shifted and clipped, the rows are (0, 1, 3) and (1, 1, 0).
    assert kernel_matrix(Kernel("chi2", 0.25, np.array([2, -1, 0])), a, b) == pytest.approx(np.exp(-1))


@pytest.mark.parametrize("kind", ["rbf", "chi2"])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-20, 0), (1e15, 0), (1, 30)])
@pytest.mark.parametrize("dimensions", [1, 7, 12])
def test_values_match_a_plain_loop(kind, scale, offset, dimensions):
    x = scale * (np.maximum(np.random.default_rng(0).standard_normal((75, dimensions)), 0) + offset)
    distances = np.array([[distance(kind, a, b) for b in x] for a in x[:6]])
    gamma = 1 / distances.mean()
    assert kernel_matrix(Kernel(kind, gamma), x[:6], x) == pytest.approx(np.exp(-gamma * distances), abs=1e-5)


@pytest.mark.parametrize("dimensions", [2, 78, 80, 235])
def test_rbf_values_of_near_and_far_rows_keep_their_digits(dimensions):
    rng = np.random.default_rng(0)
    # Short and long rows, each with a close twin.
    x = rng.standard_normal((45, dimensions)) * np.geomspace(0.1, 30, 45)[:, None] / np.sqrt(dimensions)
    x = np.vstack([x, x + 0.01 * rng.standard_normal(x.shape)])
    exact = np.exp(-((x[:, None] - x) ** 2).sum(axis=2))
    values = kernel_matrix(Kernel("rbf", 1), x, x)
    assert values == pytest.approx(exact, abs=3e-6)
    assert (values.diagonal() == 1).all()
    assert values.diagonal(45)[:25] == pytest.approx(exact.diagonal(45)[:25], abs=1.5e-7)


def test_the_exponential_is_right_over_its_whole_range():
    x = np.append(np.linspace(0, 9, 500), 1e30)[:, None]
    values = kernel_matrix(Kernel("rbf", 1), x[:1], x)[0]
    assert values == pytest.approx(np.exp(-(x[:, 0] ** 2)), rel=2e-5, abs=1e-35)
    assert values[0] == 1


@pytest.mark.parametrize("kind", ["rbf", "chi2"])
def test_gamma_comes_from_the_pool_rows_alone(kind, tmp_path):
    x, rows = np.random.default_rng(1).standard_normal((60, 5)).astype(np.float32), np.arange(0, 60, 2)
    x[1::2] = np.nan
    np.save(tmp_path / "x.npy", x)
    kernel = pool_kernel(kind, np.load(tmp_path / "x.npy", mmap_mode="r"), rows, width=2)
    pool = x[rows] - x[rows].min(axis=0).astype(float)
    mean = np.mean([distance(kind, a, b) for i, a in enumerate(pool) for b in pool[:i]])
    assert kernel.gamma == pytest.approx(1 / (2 * mean))


def test_the_shift_is_the_whole_pools_and_the_sample_is_fixed():
    x, rows = np.random.default_rng(2).standard_normal((9000, 3)), np.arange(9000)
    first, second = (pool_kernel("chi2", x, rows, sample=20) for _ in range(2))
    assert np.array_equal(first.shift, x.min(axis=0))
    assert first.gamma == second.gamma


def test_chi2_shifts_only_the_columns_that_go_negative():
    x = np.array([[2.0, -1, 0], [3, 4, 5]])
    assert pool_kernel("chi2", x, np.arange(2)).shift.tolist() == [0, -1, 0]


@pytest.mark.parametrize("kind", ["rbf", "chi2"])
@pytest.mark.parametrize("size", [1, 7])
def test_a_pool_of_equal_rows_has_a_kernel(kind, size):
    assert pool_kernel(kind, np.full((size, 3), 0.1), np.arange(size)).gamma == 1


def test_bad_kernels_are_refused():
    with pytest.raises(InputError, match="Did you mean 'chi2'"):
        Kernel("chi")
    with pytest.raises(InputError, match="gamma"):
        Kernel("rbf", np.nan)
    with pytest.raises(InputError, match="pool is empty"):
        pool_kernel("rbf", np.ones((3, 2)), np.arange(0))
