"""The official files that can be had, and the terms that ship for their concepts."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tagsvm.data import imageset
from tagsvm.data.collection.concepts import read_concepts
from tagsvm.data.official import mirflickr, nuswide
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.data.official.describe import describe
from tagsvm.data.official.features import read_features
from tagsvm.method.svm.kernels import pool_kernel
from tagsvm.method.svm.scoring import score
from tagsvm.method.svm.training import train
from tests.official.miniature import ANNOTATIONS, RAR, WIDTHS, lines, pack


def terms_of(dataset):
    return read_concepts(OFFICIAL[dataset].terms)


def mean_test_prior(images):
    return images.labels.matrix[images.is_test].mean()


def test_nuswides_real_labels_and_split(real_data, tmp_path):
    with zipfile.ZipFile(real_data / "official/ImageList_rebuilt.zip") as archive:
        pictures = archive.read("ImageList/Imagelist.txt").decode().split()
    # The real tags cannot be had, so each row holds its photo id alone.
    photos = [Path(picture).stem.split("_")[-1] for picture in pictures]
    folder = pack(tmp_path / "raw/nuswide", {"NUS_WID_Tags.zip": {"All_Tags.txt": lines(photos)}})
    for name in ("Groundtruth.zip", "ConceptsList.zip", "ImageList_rebuilt.zip"):
        (folder / name.replace("_rebuilt", "")).symlink_to(real_data / "official" / name)

    images = nuswide.read_images(tmp_path)
    assert ((~images.is_test).sum(), images.is_test.sum()) == (161_789, 107_859)
    assert mean_test_prior(images) == pytest.approx(0.02317, abs=5e-6)
    assert len(images.ids) - len(set(images.ids)) == 6
    assert images.labels.vocabulary == list(terms_of("nuswide"))
    assert images.origin == "official"


def test_mirflickrs_real_labels(real_data, tmp_path, monkeypatch):
    # The real tags cannot be had, and a million empty members would only cost time.
    monkeypatch.setitem(mirflickr.OFFICIAL_COUNTS, "images", 25_010)
    folder = pack(tmp_path / "raw/mirflickr", {"tags.zip": {f"{i}.txt": b"" for i in range(25_010)}})
    (folder / ANNOTATIONS).symlink_to(real_data / "official/mirflickr25k_annotations_rebuilt.zip")
    images = mirflickr.read_images(tmp_path)
    assert images.is_test.sum() == 25_000
    assert mean_test_prior(images) == pytest.approx(0.0714, abs=5e-5)


def test_brown_matches_its_pin(real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("NLTK_DATA", str(real_data / "nltk_data"))
    (record,) = describe(tmp_path, "brown", "tags")
    assert (record["obtained"], record["pin"]) == ("NLTK data", "matches")


@pytest.mark.parametrize("kind", ["linear", "rbf", "chi2"])
def test_real_feature_rows_go_from_a_rar_to_a_detector(real_data, tmp_path, kind):
    real = dict(np.load(real_data / "official/nuswide_features_612.npz"))
    members = {
        f"Normalized_{name}.dat": lines([" ".join(map(str, row)) for row in real[name]], " \n")
        for name in WIDTHS
    }
    pack(tmp_path / "raw/nuswide", {RAR: {"GENERATED.json": json.dumps({"images": 612}).encode(), **members}})
    imageset.write_features(tmp_path / "features.h5", 612, *read_features(tmp_path, "nuswide", 612))

    positive, is_test = real["label"] > 0, nuswide.official_split(612)
    pool, fused = np.flatnonzero(~is_test), 0
    for name in WIDTHS:
        x = imageset.map_feature(tmp_path / "features.h5", name)
        np.testing.assert_array_equal(x, real[name])
        kernel = pool_kernel(kind, x, pool)
        (model,) = train(x[pool], positive[pool], np.ones((1, len(pool))), kernel)
        assert model.converged
        fused += score([model], kernel, x[pool], x[is_test])[0]
    assert roc_auc_score(positive[is_test], fused) > 0.7


def test_every_concept_has_three_to_six_terms_with_its_name_first():
    nus, mir = terms_of("nuswide"), terms_of("mirflickr")
    assert len(nus) == nuswide.N_CONCEPTS and list(mir) == mirflickr.OFFICIAL_COUNTS["concepts"]
    assert nus["coral"] == ["coral", "sea", "seabed", "marine", "sealife", "reef"]
    for concept, terms in [*nus.items(), *mir.items()]:
        assert terms[0] == concept and 3 <= len(set(terms)) <= 6 and all(map(str.isalpha, terms))
