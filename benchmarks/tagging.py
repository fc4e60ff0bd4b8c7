"""How right `tag` and `audit` are on real photos, and what a large library costs: docs/tagging.md's figures.

`accuracy` needs mirflickr-3k under TAGSVM_TEST_DATA. Its features are computed once, and then cached.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import tagsvm
from benchmarks.commands import apart, measure
from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.collection.features import extract_features
from tagsvm.data.collection.images import read_images
from tagsvm.method.matching import Keywords

PHOTOS = 100_000
KEYWORDS = 1000
DIMENSIONS = 768
SAMPLED_KEYWORDS = 3


def out_of_fold(values: np.ndarray, tagged: np.ndarray, c: float = 1.0) -> np.ndarray:
    """Scikit-learn's logistic regression on one keyword, in five folds."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    return cross_val_predict(LogisticRegression(C=c, max_iter=1000), values, tagged, method="predict_proba")


def accuracy() -> None:
    from cleanlab.rank import get_label_quality_scores
    from sklearn.metrics import roc_auc_score

    folder = Path(os.environ["TAGSVM_TEST_DATA"], "mirflickr-3k")
    images = read_images(folder)
    keywords = Keywords(images.tags)
    values = extract_features(folder, ["siglip2"], images.ids)["siglip2"].values
    # As a user runs them: on all keywords, with no option.
    suggested, audited = (command(folder).set_index("id") for command in (tagsvm.tag, tagsvm.audit))

    def probabilities(table: pd.DataFrame, name: str) -> np.ndarray:
        is_named = np.array(keywords.keys(table["keyword"].tolist())) == keywords.keys([name])[0]
        return table["probability"][is_named].reindex(images.ids).to_numpy()

    rows = {}
    for name in read_concepts(folder / "concepts.yaml"):
        if not (tagged := keywords.holding([name])).any():
            continue
        truth = images.labels.holding([name])
        is_suggested = ~np.isnan(probabilities(suggested, name))
        rows[name] = {
            "tagged": tagged.sum(),
            "lacking": (truth & ~tagged).sum(),
            "suggested": is_suggested.sum(),
            "right": (is_suggested & truth).sum(),
        }
        if truth[tagged].all():
            continue  # with no wrong tag, there is no AUC
        # A keyword that the audit leaves out counts as chance.
        rankings = {"audit": np.nan_to_num(probabilities(audited, name))}
        for c in (1, 10, 100):
            quality = get_label_quality_scores(tagged.astype(int), out_of_fold(values, tagged, c))
            rankings[f"cleanlab, C={c}"] = quality
        rows[name] |= {who: roc_auc_score(truth[tagged], one[tagged]) for who, one in rankings.items()}

    table = pd.DataFrame.from_dict(rows, orient="index")
    total = table.sum()
    print(table.round(3).to_string())
    print(f"\nPrecision of the suggestions: {total['right'] / total['suggested']:.3f}")
    print(f"Recall: {total['right'] / total['lacking']:.3f}")
    print(f"Mean AUC of right against wrong tags:\n{table.loc[:, 'audit':].mean().round(3).to_string()}\n")


def write_library(folder: Path) -> None:
    """Each photo shows four things, of which the common ones far more often, and half of them are tagged."""
    rng = np.random.default_rng(0)
    shares = 1 / (np.arange(KEYWORDS) + 20)
    shown = rng.choice(KEYWORDS, (PHOTOS, 4), p=shares / shares.sum())
    appearances = rng.standard_normal((KEYWORDS, DIMENSIONS), np.float32)
    values = 2 * rng.standard_normal((PHOTOS, DIMENSIONS), np.float32)
    for column in shown.T:
        values += appearances[column]
    ids = [f"photo{number}" for number in range(PHOTOS)]
    tags = [" ".join(f"word{one}" for one in things[rng.random(4) < 0.5]) for things in shown]
    (folder / "features").mkdir()
    np.savez(
        folder / "features/generated.npz", id=ids, values=values / np.linalg.norm(values, axis=1)[:, None]
    )
    pd.DataFrame({"id": ids, "tags": tags}).to_csv(folder / "images.csv", index=False)


def scale() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        apart(write_library, folder)
        start = time.perf_counter()
        usage = measure(folder, "tag .")
        wall = time.perf_counter() - start
        values = np.load(folder / "features/generated.npz")["values"]
        tags = read_images(folder).tags
    start = np.array([time.perf_counter(), time.process_time()])
    for number in np.linspace(0, KEYWORDS - 1, SAMPLED_KEYWORDS, dtype=int):
        out_of_fold(values, tags.holding([f"word{number}"]))
    peer, peer_cpu = ([time.perf_counter(), time.process_time()] - start) * KEYWORDS / SAMPLED_KEYWORDS
    print(f"{PHOTOS:,} generated photos, {KEYWORDS:,} keywords, {DIMENSIONS} dimensions")
    print(f"tagsvm tag, with start-up and output: {usage}")
    print(f"scikit-learn, from {SAMPLED_KEYWORDS} keywords: {peer:,.0f} s ({peer_cpu:,.0f} CPU)")
    print(f"It takes {peer / wall:.0f} times as long.\n")


if __name__ == "__main__":
    # The scale comes first, since a child's peak memory starts from its parent's.
    parts = {"scale": scale, "accuracy": accuracy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="default: both")
    chosen = parser.parse_args().part
    for part in [chosen] if chosen else parts:
        parts[part]()
