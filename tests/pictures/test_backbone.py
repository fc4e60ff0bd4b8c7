import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import tagsvm
from tagsvm.errors import InputError
from tests.features import load_feature

TINY = {
    "hidden_size": 8,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 16,
}
STORED = Path(__file__).parent / "backbone-v1"


@pytest.fixture
def torch():
    import torch

    return torch


@pytest.fixture
def transformers():
    import transformers

    return transformers


@pytest.fixture
def saved_model(transformers, tmp_path_factory):
    """Saves a tiny model with random weights, and gives it with its folder."""

    def save(architecture="Dinov2Model", processor="BitImageProcessor", **config):
        folder = tmp_path_factory.mktemp("model")
        model_class = getattr(transformers, architecture)
        model = model_class(model_class.config_class(**config or TINY)).eval()
        model.save_pretrained(folder)
        settings = {"image_processor_type": processor, "size": 32, "image_mean": [0.2, 0.4, 0.6]}
        settings |= {} if processor.startswith("ViT") else {"crop_size": 32}
        (folder / "preprocessor_config.json").write_text(json.dumps(settings))
        return model, folder

    return save


def assert_same_direction(found, expected):
    np.testing.assert_allclose(found, (expected / expected.norm()).detach().numpy(), atol=1e-5)


@pytest.mark.model
@pytest.mark.parametrize(
    "names",
    [("Dinov2Model", "BitImageProcessor"), ("ViTForImageClassification", "ViTImageProcessor")],
    ids=["crops", "squashes"],
)
def test_the_feature_is_the_models_own_output(transformers, saved_model, tmp_path, scene, names):
    model, folder = saved_model(*names)
    picture = scene(size=(900, 600))
    picture.save(tmp_path / "a.png")
    inputs = getattr(transformers, f"{names[1]}Pil").from_pretrained(folder)(picture, return_tensors="pt")
    feature = load_feature(tmp_path, f"hf:{folder}", ["a.png"], 1)
    assert_same_direction(feature.values, model.base_model(**inputs).last_hidden_state[:, 0])
    assert feature.kind.endswith(":v2")


@pytest.mark.model
def test_clip_has_its_projection_and_may_be_saved_with_a_whole_processor(
    transformers, saved_model, tmp_path, scene
):
    text = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    model, folder = saved_model("CLIPModel", vision_config=TINY, text_config=text, projection_dim=5)
    (folder / "preprocessor_config.json").unlink()
    images = transformers.CLIPImageProcessorPil(size=32, crop_size=32)
    transformers.CLIPProcessor(images, transformers.CLIPTokenizer()).save_pretrained(folder)
    assert not (folder / "preprocessor_config.json").exists()
    scene().save(tmp_path / "a.png")
    expected = model.visual_projection(model.vision_model(**images(scene(), return_tensors="pt"))[1])
    assert_same_direction(load_feature(tmp_path, f"hf:{folder}", ["a.png"], 1).values, expected)


@pytest.mark.model
def test_a_detector_of_the_first_kind_gives_the_scores_that_it_gave(photos):
    """The first release trained detector.h5 on the tiny CLIP beside it, and wrote scores.json."""
    stored = tagsvm.Detector.load(STORED / "detector.h5")
    (kind,) = stored.features.values()
    hits = tagsvm.search(replace(stored, features={f"hf:{STORED / 'model'}": kind}), photos[0])
    expected = json.loads((STORED / "scores.json").read_text())
    assert dict(zip(hits.ids, hits.scores, strict=True)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.model
def test_a_folder_is_known_by_its_content(saved_model, photos, tmp_path_factory, monkeypatch):
    (_, one), (_, other) = saved_model(), saved_model()
    first, second = (load_feature(photos[0], f"hf:{folder}", photos[1], 1) for folder in (one, other))
    assert first.kind != second.kind
    moved = shutil.move(one, tmp_path_factory.mktemp("moved"))
    monkeypatch.setitem(sys.modules, "torch", None)  # cached rows need no model
    cached = load_feature(photos[0], f"hf:{moved}", photos[1], 1)
    assert cached.kind == first.kind
    np.testing.assert_array_equal(cached.values, first.values)


@pytest.mark.model
def test_pickled_weights_are_refused(torch, saved_model, photos):
    model, folder = saved_model()
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="cannot be loaded"):
        load_feature(photos[0], f"hf:{folder}", photos[1], 1)


@pytest.mark.model
def test_missing_weights_are_not_made_up(saved_model, photos):
    model, folder = saved_model()
    model.config.num_hidden_layers = 2
    model.config.save_pretrained(folder)
    with pytest.raises(InputError, match="lacks the weights"):
        load_feature(photos[0], f"hf:{folder}", photos[1], 1)


@pytest.mark.model
def test_damaged_weights_are_an_input_error(saved_model, photos):
    _, folder = saved_model()
    (folder / "model.safetensors").write_text("half a download")
    with pytest.raises(InputError, match="cannot be loaded"):
        load_feature(photos[0], f"hf:{folder}", photos[1], 1)


def test_without_torch_the_message_says_what_to_install(photos, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match="needs torch and transformers"):
        load_feature(photos[0], "hf:facebook/dinov2-small", photos[1])


def test_a_wrong_path_is_not_looked_up_as_a_name(photos):
    with pytest.raises(InputError, match="is no folder"):
        load_feature(photos[0], "hf:./absent", photos[1])
