"""A pretrained image model from Hugging Face, by name or folder, as one feature."""

import json
import threading
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from tagsvm.data.collection.layout import BACKBONE_PREFIX, backbone_files
from tagsvm.data.fingerprints import file_digest
from tagsvm.data.pictures.batch import PictureBatch
from tagsvm.data.pictures.cache import cache_key
from tagsvm.data.pictures.listing import name_some
from tagsvm.errors import InputError

# Raise this with any change to the numbers: caches and detectors go by it.
VERSION = 1
DEFAULT_SIDE = 224


class Backbone:
    """The model's pooled output at unit length. Torch is loaded only once a picture needs it."""

    def __init__(self, name: str, threads: int) -> None:
        self._name, self._threads = name, threads
        self._source = name.removeprefix(BACKBONE_PREFIX)
        identity = self._source
        if files := backbone_files(name):
            # A folder is known by its content: it may move, or be trained further in place.
            self._source = str(files[0].parent)
            identity = "folder-" + cache_key(*map(file_digest, files)).hex()
        elif not self._source[:1].isalnum():
            raise InputError(f"'{name}' is no folder with a model's config.json. Check the path.")
        self.kind = f"{BACKBONE_PREFIX}{identity}:v{VERSION}"
        self._lock = threading.Lock()
        self._model: Any = None
        self._failure: InputError | None = None
        self._settings: dict[str, Any] = {}

    def compute(self, batch: PictureBatch) -> np.ndarray:
        # One batch at a time: torch spreads it over the threads itself.
        with self._lock:
            if self._failure:
                raise self._failure
            try:
                self._model = self._model or self._load()
            except InputError as error:
                self._failure = error  # or each waiting batch would try the download again
                raise
            values = self._embed(np.stack([self._pixels(picture) for picture in batch.pictures]))
        return values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-12)

    def _load(self) -> Any:
        try:
            import torch
            import transformers
            from safetensors import SafetensorError
        except ImportError as error:
            raise InputError(
                f"The feature '{self._name}' needs torch and transformers. Install tagsvm's 'backbone' extra."
            ) from error
        torch.set_num_threads(self._threads)
        transformers.logging.set_verbosity_error()  # its report lists the classifier's unused weights
        try:
            settings = transformers.utils.cached_file(self._source, "preprocessor_config.json")
            self._settings = json.loads(Path(settings or "").read_bytes())
            model, report = transformers.AutoModel.from_pretrained(
                self._source,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
            )
        except (OSError, ValueError, ImportError, RuntimeError, SafetensorError) as error:
            raise InputError(
                f"The backbone '{self._source}' cannot be loaded: {str(error).strip().splitlines()[0]} "
                "Name an image model on Hugging Face, or a folder with config.json, "
                "preprocessor_config.json and model.safetensors."
            ) from error
        # Transformers fills in missing weights at random. A classifier's file often lacks the pooling layer.
        missing = sorted(report["missing_keys"])
        if lacking := [key for key in missing if not key.startswith("pooler.")]:
            raise InputError(
                f"The backbone '{self._source}' lacks the weights {name_some(lacking)}. Choose another."
            )
        if missing:
            model.pooler = None
        return model.eval()

    def _pixels(self, picture: Image.Image) -> np.ndarray:
        """The central square, scaled as in the model's training: (3, side, side)."""
        size = self._settings.get("crop_size") or self._settings.get("size") or DEFAULT_SIDE
        side = size if isinstance(size, int) else size.get("height") or size["shortest_edge"]
        pixels = np.asarray(ImageOps.fit(picture, (side, side), Image.Resampling.BICUBIC)) / 255
        if self._settings.get("do_normalize", True):
            pixels = (pixels - self._settings.get("image_mean", 0.5)) / self._settings.get("image_std", 0.5)
        return pixels.transpose(2, 0, 1).astype(np.float32)

    def _embed(self, pixels: np.ndarray) -> np.ndarray:
        import torch

        # Models of both text and pictures, such as CLIP, have a tower for each.
        tower = getattr(self._model, "vision_model", self._model)
        with torch.inference_mode():
            output = tower(pixel_values=torch.from_numpy(pixels))
        pooled = getattr(output, "pooler_output", None)
        return (output.last_hidden_state[:, 0] if pooled is None else pooled).flatten(1).numpy()
