import os
import subprocess
import sys

import numpy as np
import pytest

from tagsvm.data.collection.images import read_images
from tagsvm.data.pictures import siglip2
from tagsvm.data.pictures.pretrained import fetch_model
from tagsvm.data.pictures.source import open_pictures
from tagsvm.data.pictures.text import text_embedder
from tagsvm.errors import InputError
from tagsvm.tool.features import training_features
from tests.features import load_feature
from tests.loopback import serving

WORDS = ["dog", "Hund", "犬", "hot dog", "café au lait", "C++", "a very long caption " * 30]


@pytest.fixture(scope="module")
def reference():
    import transformers

    model = transformers.AutoModel.from_pretrained(siglip2.REPOSITORY).requires_grad_(False)
    return model, transformers.AutoProcessor.from_pretrained(siglip2.REPOSITORY)


def cosines(found, output):
    expected = output.pooler_output.numpy()
    return (found * expected).sum(axis=1) / np.linalg.norm(expected, axis=1)


@pytest.mark.model
def test_photos_are_placed_as_by_transformers(reference, real_data):
    model, processor = reference
    folder = real_data / "mirflickr-3k"
    ids = read_images(folder).ids[::250]
    with open_pictures(folder) as pictures:
        inputs = processor(images=[pictures.decode(name, 300) for name in pictures.locate(ids)])
    found = cosines(
        load_feature(folder, "siglip2", ids).values,
        model.get_image_features(**inputs.convert_to_tensors("pt")),
    )
    assert found.mean() > 0.99
    assert found.min() > 0.97


@pytest.mark.model
def test_words_are_placed_as_by_transformers_and_then_cached(reference, monkeypatch):
    model, processor = reference
    tokens = processor.tokenizer(
        [word.lower() for word in WORDS],
        padding="max_length",
        max_length=64,
        truncation=True,
        return_tensors="pt",
    )
    embed = text_embedder(siglip2.KIND, threads=2)
    found = embed(WORDS)
    assert cosines(found, model.get_text_features(tokens["input_ids"])).min() > 0.998
    assert embed.logit_scale == pytest.approx(model.logit_scale.exp().item())
    assert embed.logit_bias == pytest.approx(model.logit_bias.item())
    monkeypatch.setenv(siglip2.FOLDER_VARIABLE, "absent")
    np.testing.assert_array_equal(embed(["HUND", "dog", "hund"]), found[[1, 0, 1]])


@pytest.mark.model
def test_the_numbers_are_those_of_this_kind(tmp_path, scene):
    """If this fails after a change to the model's code, raise the version in `siglip2.KIND`."""
    scene(size=(224, 224)).save(tmp_path / "a.png")
    feature = load_feature(tmp_path, "siglip2", ["a.png"])
    assert feature.kind == "tagsvm:siglip2:v1"
    assert feature.values[0, :3] == pytest.approx([0.00111826, -0.0251873, 0.00868063], abs=1e-7)
    assert text_embedder("siglip2")(["dog"])[0, :3] == pytest.approx(
        [-0.01773983, 0.00426275, 0.0075016], abs=1e-7
    )


@pytest.mark.model
def test_a_local_folder_serves_without_the_hub_or_torch(photos, tmp_path_factory, monkeypatch):
    folder, ids = photos
    expected = load_feature(folder, "siglip2", ids, threads=2).values
    monkeypatch.setenv(siglip2.FOLDER_VARIABLE, str(siglip2.model_folder()))
    monkeypatch.setenv("TAGSVM_CACHE", str(folder / ids[0]))  # a file, so nothing can be cached
    for module in ("torch", "transformers", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, module, None)
    np.testing.assert_array_equal(
        load_feature(folder, "siglip2", ids[::-2], threads=1).values, expected[::-2]
    )


def test_a_failed_download_names_the_ways_out(photos):
    (photos[0] / "images.csv").write_text(
        "id,tags\n" + "".join(f"{name},sun\n" for name in photos[1][1:]) + "0.bmp,rain\n"
    )
    with serving() as empty:
        done = subprocess.run(
            [
                sys.executable,
                "-m",
                "tagsvm",
                "train",
                photos[0],
                "--terms",
                "sun",
                "-o",
                photos[0] / "sun.h5",
            ],
            env=os.environ
            | {"HF_ENDPOINT": empty.url("hub"), "HF_HUB_CACHE": str(photos[0] / ".hub"), "no_proxy": "*"},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 1
    for words in ("1.5 GB", "cannot be downloaded", "TAGSVM_SIGLIP2", "--features built-in"):
        assert words in done.stderr
    assert "Traceback" not in done.stderr


def test_a_folder_must_hold_the_publishers_files(tmp_path, monkeypatch):
    monkeypatch.setenv(siglip2.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(InputError, match=r"tokenizer\.model: no such file"):
        fetch_model("siglip2")
    (tmp_path / siglip2.TOKENIZER).write_text("half a download")
    with pytest.raises(InputError, match="is damaged"):
        fetch_model("siglip2")


def test_stored_features_stay_the_default_and_have_no_text_side(photos, monkeypatch):
    folder, ids = photos
    monkeypatch.setenv(siglip2.FOLDER_VARIABLE, "absent")
    assert len(training_features(folder, "built-in", False, ids, 1)) == 5
    (folder / "features").mkdir()
    np.savez(folder / "features/siglip2.npz", id=ids, values=np.ones((5, 768)))
    assert text_embedder(training_features(folder, None, False, ids, 1)["siglip2"].kind) is None
    with pytest.raises(InputError, match="TAGSVM_SIGLIP2"):
        training_features(folder, None, True, ids, 1)
