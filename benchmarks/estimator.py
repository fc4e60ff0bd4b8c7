"""FuzzySVC against scikit-learn's SVC at its defaults, both warm and on one thread.

Run: python -m benchmarks.estimator
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics.pairwise import chi2_kernel
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from tagsvm.method.svm.estimator import FuzzySVC

SIZES = (200, 4_000, 12_000)
TEST_SAMPLES = 1_000


def generated(samples: int, dimensions: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Skewed, correlated, positive features of s.d. 1/3, noisy labels, and weights in (0, 1]."""
    rng = np.random.default_rng(seed)
    mixing = rng.standard_normal((dimensions, dimensions)) / np.arange(1, dimensions + 1)[:, None] ** 0.6
    causes = rng.standard_normal((samples, dimensions))
    x = np.exp(0.4 * causes @ (mixing / np.linalg.norm(mixing, axis=0)))
    relevance = causes[:, :4].mean(axis=1) + 0.3 * rng.standard_normal(samples) - 0.3
    return (x / (3 * x.std())).astype(np.float32), relevance > 0, abs(relevance) / abs(relevance).max()


def least_seconds(work: Callable[[], object]) -> float:
    """The least CPU time of as many runs as fit half a second."""
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def main(sizes: tuple[int, ...] = SIZES, dimensions: int = 150) -> None:
    """Print the milliseconds to fit, and to score 1,000 samples, and SVC's time over ours."""
    print(f"FuzzySVC and SVC on generated features of {dimensions} values, Q+ = 5; CPU milliseconds")
    print(
        f"{'kernel':8}{'samples':>8}"
        + "".join(f"{part:>11}{'SVC':>11}{'ratio':>8}" for part in ("fit", "score"))
    )
    for kernel in "linear", "rbf", "chi2":
        for size in sizes:
            x, y, weight = generated(size + TEST_SAMPLES, dimensions)
            training, test = (x[:size], y[:size], weight[:size]), x[size:]
            ours = FuzzySVC(kernel, q_pos=5).fit(*training)
            ours.decision_function(test)
            peer_kernel = partial(chi2_kernel, gamma=ours.kernel_.gamma) if kernel == "chi2" else kernel
            peer = SVC(kernel=peer_kernel, class_weight={True: 5, False: 1}, cache_size=1000)
            with threadpool_limits(1):
                fits = [least_seconds(partial(model.fit, *training)) for model in (ours, peer)]
                scores = [least_seconds(partial(model.decision_function, test)) for model in (ours, peer)]
            cells = "".join(f"{1e3 * a:11.1f}{1e3 * b:11.1f}{b / a:8.1f}" for a, b in (fits, scores))
            print(f"{kernel:8}{size:8,}{cells}", flush=True)


if __name__ == "__main__":
    main()
