import json
import shutil
import sys

import numpy as np
import pytest

from tagsvm.errors import InputError
from tests.features import load_feature

TINY = {
    "hidden_size": 8,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "image_size": 32,
    "patch_size": 16,
}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def saved_model(torch, tmp_path_factory):
    """Saves a tiny model with random weights, and gives it with its folder."""
    transformers = pytest.importorskip("transformers")

    def save(architecture="Dinov2Model"):
        folder, model_class = tmp_path_factory.mktemp("model"), getattr(transformers, architecture)
        model = model_class(model_class.config_class(**TINY)).eval()
        model.save_pretrained(folder)
        settings = {
            "size": {"shortest_edge": 32},
            "image_mean": [0.2, 0.4, 0.6],
            "image_std": [0.5, 0.3, 0.1],
        }
        (folder / "preprocessor_config.json").write_text(json.dumps(settings))
        return model, folder

    return save


@pytest.mark.parametrize("architecture", ["Dinov2Model", "ViTForImageClassification"])
def test_the_feature_is_the_models_own_output(torch, saved_model, tmp_path, scene, architecture):
    model, folder = saved_model(architecture)
    picture = scene(size=(32, 32))
    picture.save(tmp_path / "a.png")
    pixels = (np.asarray(picture) / 255 - [0.2, 0.4, 0.6]) / [0.5, 0.3, 0.1]
    output = model.base_model(torch.tensor(pixels).permute(2, 0, 1)[None].float()).last_hidden_state[:, 0]
    expected = (output / output.norm()).detach().numpy()
    np.testing.assert_allclose(
        load_feature(tmp_path, f"hf:{folder}", ["a.png"], 1).values, expected, atol=1e-5
    )


def test_a_folder_is_known_by_its_content(saved_model, photos, tmp_path_factory, monkeypatch):
    (_, one), (_, other) = saved_model(), saved_model()
    first, second = (load_feature(photos[0], f"hf:{folder}", photos[1], 1) for folder in (one, other))
    assert first.kind != second.kind
    moved = shutil.move(one, tmp_path_factory.mktemp("moved"))
    monkeypatch.setitem(sys.modules, "torch", None)  # cached rows need no model
    cached = load_feature(photos[0], f"hf:{moved}", photos[1], 1)
    assert cached.kind == first.kind
    np.testing.assert_array_equal(cached.values, first.values)


def test_pickled_weights_are_refused(torch, saved_model, photos):
    model, folder = saved_model()
    (folder / "model.safetensors").unlink()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="cannot be loaded"):
        load_feature(photos[0], f"hf:{folder}", photos[1], 1)


def test_missing_weights_are_not_made_up(saved_model, photos):
    model, folder = saved_model()
    model.config.num_hidden_layers = 2
    model.config.save_pretrained(folder)
    with pytest.raises(InputError, match="lacks the weights"):
        load_feature(photos[0], f"hf:{folder}", photos[1], 1)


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
