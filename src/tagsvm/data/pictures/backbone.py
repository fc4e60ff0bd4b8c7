"""A pretrained image model from Hugging Face, by name or folder, as one feature."""

import hashlib
import json
import threading
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from tagsvm.data.fingerprints import file_digest
from tagsvm.data.pictures.batch import PictureBatch
from tagsvm.data.pictures.catalogue import BACKBONE_PREFIX, model_files
from tagsvm.data.pictures.feature import DECODED_SIDE
from tagsvm.data.pictures.listing import name_some
from tagsvm.errors import InputError

# Raise this with any change to the numbers: caches and detectors go by it.
VERSION = 2
SIDE = 768  # above what models take, so that their own processor does the scaling


class Backbone:
    """The model's picture embedding at unit length. Torch is loaded only once a picture needs it.

    Stored detectors may ask for a `kind` of version 1: the central square, and no projection.
    """

    code = ""

    def __init__(self, name: str, threads: int, kind: str = "") -> None:
        self._name = name
        self._threads = threads
        self._source = identity = name.removeprefix(BACKBONE_PREFIX)
        if files := model_files(name):
            # A folder is known by its content: it may move, or be trained further in place.
            self._source = str(files[0].parent)
            digests = "\0".join(map(file_digest, files)).encode()
            identity = "folder-" + hashlib.blake2b(digests, digest_size=16).hexdigest()
        elif not self._source[:1].isalnum():
            raise InputError(f"'{name}' is no folder with a model's config.json. Check the path.")
        self._version = 1 if kind.endswith(":v1") else VERSION
        self.kind = f"{BACKBONE_PREFIX}{identity}:v{self._version}"
        self.side = DECODED_SIDE if self._version == 1 else SIDE
        self._lock = threading.Lock()
        self._loaded: Any = None
        self._failure: InputError | None = None

    def compute(self, batch: PictureBatch) -> np.ndarray:
        # One batch at a time: torch spreads it over the threads itself.
        with self._lock:
            if self._failure:
                raise self._failure
            try:
                self._loaded = self._loaded or self.load()
            except InputError as error:
                self._failure = error  # or each waiting batch would try the download again
                raise
            # Picture by picture, as some processors keep each one's proportions.
            values = np.vstack([_embed(picture, *self._loaded) for picture in batch.pictures])
        return values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-12)

    def load(self) -> tuple[Any, Any]:
        """The function that prepares a picture, and the one that embeds it."""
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
            prepare = self._load_processor()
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
                "Name an image model on Hugging Face, or a folder that holds a model and its processor as "
                "transformers saves them."
            ) from error
        # Transformers fills in missing weights at random. A classifier's file often lacks the pooling layer.
        missing = sorted(report["missing_keys"])
        if lacking := [key for key in missing if not key.startswith("pooler.")]:
            raise InputError(
                f"The backbone '{self._source}' lacks the weights {name_some(lacking)}. Choose another."
            )
        if missing:
            model.pooler = None
        # Models of both text and pictures, such as CLIP, have a tower for each.
        if self._version > 1 and hasattr(model, "get_image_features"):
            return prepare, model.get_image_features
        return prepare, getattr(model, "vision_model", model)

    def _load_processor(self) -> Any:
        import transformers

        if self._version == 1:
            settings = transformers.utils.cached_file(self._source, "preprocessor_config.json")
            return partial(_central_square, json.loads(Path(settings or "").read_bytes()))
        # Pillow's, so that the values do not depend on whether torchvision is installed.
        processor = transformers.AutoImageProcessor.from_pretrained(
            self._source, backend="pil", trust_remote_code=False
        )
        return partial(processor, return_tensors="pt")


def _central_square(settings: dict[str, Any], picture: Image.Image) -> dict[str, Any]:
    import torch

    size = settings.get("crop_size") or settings.get("size") or 224
    side = size if isinstance(size, int) else size.get("height") or size["shortest_edge"]
    pixels = np.asarray(ImageOps.fit(picture, (side, side), Image.Resampling.BICUBIC)) / 255
    if settings.get("do_normalize", True):
        pixels = (pixels - settings.get("image_mean", 0.5)) / settings.get("image_std", 0.5)
    return {"pixel_values": torch.from_numpy(pixels.transpose(2, 0, 1)[None].astype(np.float32))}


def _embed(picture: Image.Image, prepare: Any, tower: Any) -> np.ndarray:
    import torch

    with torch.inference_mode():
        output = tower(**prepare(picture))
    pooled = getattr(output, "pooler_output", None)
    return (output.last_hidden_state[:, 0] if pooled is None else pooled).flatten(1).numpy()
