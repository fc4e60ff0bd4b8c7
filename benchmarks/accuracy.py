"""Our solvers against LIBSVM at a tight tolerance, on float64 kernels written out in NumPy.

It uses the real features of mirflickr-10k under TAGSVM_TEST_DATA, or else generated ones, and then
training sets of the rehearsal.
"""

import csv
import os
import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel
from sklearn.svm import SVC

from benchmarks.estimator import generated
from tagsvm.method.seeds import generator
from tagsvm.method.selection import SELECTIONS
from tagsvm.method.svm.kernels import Kernel, pool_kernel
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import Model, train

KINDS = ("linear", "rbf", "chi2")
CONCEPTS = ("clouds", "people", "baby")
TEST_SAMPLES = 3000
REHEARSAL_TEST_SAMPLES = 25_000
MOST_STEPS = 10**8  # of LIBSVM, which is very slow to settle on some linear problems


class Case(NamedTuple):
    """One training set with noisy labels, and test images with true ones."""

    name: str
    x: np.ndarray
    positive: np.ndarray
    costs: np.ndarray
    x_test: np.ndarray
    truth: np.ndarray


def exact_kernel(kernel: Kernel, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The float64 kernel values, from scikit-learn."""
    a, b = (np.asarray(x, float) - (0 if kernel.shift is None else kernel.shift) for x in (a, b))
    if kernel.kind == "chi2":
        return chi2_kernel(np.maximum(a, 0), np.maximum(b, 0), gamma=kernel.gamma)
    return rbf_kernel(a, b, gamma=kernel.gamma) if kernel.kind == "rbf" else a @ b.T


def libsvm(gram: np.ndarray, positive: np.ndarray, cost: np.ndarray, max_iter: int = 10**6) -> Model:
    """LIBSVM's solution at a tolerance of 1e-7, always in terms of support vectors."""
    rows = np.flatnonzero(cost)
    svc = SVC(kernel="precomputed", tol=1e-7, max_iter=max_iter)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # `converged` tells
        svc.fit(gram[np.ix_(rows, rows)], positive[rows], sample_weight=cost[rows])
    return Model(rows[svc.support_], svc.dual_coef_[0], svc.intercept_[0], None, False, svc.fit_status_ == 0)


def objective(model: Model, x: np.ndarray, gram: np.ndarray, positive: np.ndarray, cost: np.ndarray) -> float:
    """Equation 1."""
    if model.weights is None:
        scores = gram[:, model.support] @ model.coef
        squared_norm = scores[model.support] @ model.coef
    else:
        scores, squared_norm = x @ model.weights, model.weights @ model.weights
    return squared_norm / 2 + cost @ np.maximum(0, 1 - np.where(positive, 1, -1) * (scores + model.bias))


def _noisy_case(name: str, x: np.ndarray, truth: np.ndarray, samples: int, rng: np.random.Generator) -> Case:
    """The top and bottom of a noisy ranking of the pool, weighted in the manner of the three methods."""
    relevance = truth[:-TEST_SAMPLES] + 0.3 * rng.standard_normal(len(x) - TEST_SAMPLES) - 0.6
    order = np.argsort(relevance)
    rows = rng.permutation(np.concatenate([order[: samples // 2], order[-samples // 2 :]]))
    positive, distance = relevance[rows] > 0, abs(relevance[rows])
    weights = [np.ones(samples), distance / distance.max(), np.tanh(4 * distance)]
    costs = np.where(positive, 5.0, 1.0) * weights
    return Case(name, x[rows], positive, costs, x[-TEST_SAMPLES:], truth[-TEST_SAMPLES:])


def real_cases(folder: Path, samples: int, concepts: tuple[str, ...] = CONCEPTS) -> Iterator[Case]:
    """A case for each stored feature of a collection and each concept."""
    rng = np.random.default_rng(0)
    with (folder / "images.csv").open(encoding="utf-8", newline="") as file:
        images = sorted(csv.DictReader(file), key=lambda image: image["split"] == "test")
    for path in sorted(folder.glob("features/*.npz")):
        with np.load(path) as stored:
            row_of = {name: row for row, name in enumerate(stored["id"])}
            x = stored["values"][[row_of[image["id"]] for image in images]]
        for concept in concepts:
            truth = np.array([concept in image["labels"].split() for image in images])
            yield _noisy_case(f"{path.stem}, {concept}", x, truth, samples, rng)


def generated_cases(samples: int) -> Iterator[Case]:
    """A case for each of three feature sizes."""
    rng = np.random.default_rng(0)
    for dimensions in 64, 144, 225:
        x, truth, _ = generated(2 * samples + TEST_SAMPLES, dimensions)
        yield _noisy_case(f"{dimensions} values", x, truth, samples, rng)


def gaps(case: Case, kind: str, max_iter: int = 10**6) -> Iterator[tuple[float, float, Model, Model]]:
    """For each method: our objective over LIBSVM's, less 1; the gap in AP (0 if w = 0); and both models."""
    kernel = pool_kernel(kind, case.x, np.arange(len(case.x)))
    models = train(case.x, case.positive, case.costs, kernel)
    gram, test_values = exact_kernel(kernel, case.x, case.x), exact_kernel(kernel, case.x_test, case.x)
    for model, cost, scores in zip(
        models, case.costs, score(models, kernel, case.x, case.x_test), strict=True
    ):
        # At w = 0, LIBSVM creeps on for ever.
        reference = libsvm(gram, case.positive, cost, 10**5 if model.constant else max_iter)
        ours, theirs = (objective(each, case.x, gram, case.positive, cost) for each in (model, reference))
        reference_scores = test_values[:, reference.support] @ reference.coef
        our_ap, their_ap = (average_precision_score(case.truth, each) for each in (scores, reference_scores))
        yield ours / theirs - 1, 0 if model.constant else abs(our_ap - their_ap), model, reference


def rehearsal_cases() -> dict[str, list[Case]]:
    """For each kernel, data set and selection, a seeded training set at N = 2,000 and a seeded feature."""
    from benchmarks import paper_sets, rehearsal  # only here, as the tests use the rest of this module

    rehearsal.enter()
    cases = defaultdict(list)
    for dataset in "nuswide", "mirflickr":
        data = paper_sets.load(dataset)
        test = data.test_rows[:REHEARSAL_TEST_SAMPLES]
        for kind, selection in product(KINDS, SELECTIONS):
            rng = generator(0, "accuracy", dataset, kind, selection)
            sets = [chosen for chosen in data.sets[2000] if chosen.selection == selection]
            if names := [name for name, own in data.kernels.items() if kind in ("linear", own.kind)]:
                name, chosen = rng.choice(names), sets[rng.integers(len(sets))]
                values = data.features[name]
                training = values[chosen.rows], chosen.positive, chosen.costs
                cases[kind].append(Case(name, *training, values[test], chosen.truth[: len(test)]))
    return cases


def report(title: str, cases: dict[str, list[Case]]) -> None:
    """Print each kernel's worst gaps. The targets are 1e-4 for the objective and 0.001 for AP."""
    print(f"\n{title}")
    print("kernel   models  w = 0  unconverged  cut short  objective above    below   AP gap")
    for kind in KINDS:
        results = [gap for case in cases[kind] for gap in gaps(case, kind, MOST_STEPS)]
        objectives, aps, models, references = zip(*results, strict=True)
        constant, unconverged = sum(m.constant for m in models), sum(not m.converged for m in models)
        cut_short = sum(
            not (theirs.converged or ours.constant) for ours, theirs in zip(models, references, strict=True)
        )
        counts = f"{kind:8}{len(models):7}{constant:7}{unconverged:13}{cut_short:11}"
        print(
            f"{counts}{max(0, *objectives):17.1e}{abs(min(0, *objectives)):9.1e}{max(aps):9.1e}", flush=True
        )


def main(samples: int = 1000) -> None:
    folder = os.environ.get("TAGSVM_TEST_DATA")
    cases = list(real_cases(Path(folder, "mirflickr-10k"), samples) if folder else generated_cases(samples))
    report(
        f"{'Real' if folder else 'Generated'} features, {samples:,} samples, noisy labels",
        dict.fromkeys(KINDS, cases),
    )
    report("Training sets of the rehearsal", rehearsal_cases())


if __name__ == "__main__":
    main()
