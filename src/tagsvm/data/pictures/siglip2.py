"""The feature `siglip2`: the publisher's files, and the picture tower as an `Extractor`."""

import logging
import os
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tagsvm.data.fingerprints import file_digest
from tagsvm.data.pictures.cache import RowCache, cache_key
from tagsvm.data.pictures.catalogue import SIGLIP2
from tagsvm.data.pictures.feature import DECODED_SIDE
from tagsvm.errors import InputError

if TYPE_CHECKING:
    from tagsvm.data.pictures.batch import PictureBatch

# Raise this with any change to the numbers, here or in method/transformer: caches and detectors go by it.
KIND = f"tagsvm:{SIGLIP2}:v1"
REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.model"
SHA256 = {
    TOKENIZER: "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    WEIGHTS: "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
}
FOLDER_VARIABLE = "TAGSVM_SIGLIP2"
SIDE = 224
WAYS_OUT = (
    f"Set {FOLDER_VARIABLE} to a folder with {WEIGHTS} and {TOKENIZER} from "
    f"https://huggingface.co/{REPOSITORY}, or train with --features built-in, which needs no model but finds "
    "far less."
)

logger = logging.getLogger(__name__)


def model_folder() -> Path:
    """The folder that holds the publisher's files, which are downloaded if need be."""
    chosen = os.environ.get(FOLDER_VARIABLE)
    folder = Path(chosen).expanduser() if chosen else _download()
    for path in (folder / name for name in SHA256):
        if not path.is_file():
            raise InputError(f"{path}: no such file. {WAYS_OUT}")
        status = path.stat()
        _check(path, f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
    return folder


def _download() -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    paths = [try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in SHA256]
    try:
        if not all(isinstance(path, str) for path in paths):
            logger.warning("Downloading the model %s (1.5 GB). This is needed only once.", REPOSITORY)
            # Without a connection this fails at once, where a download would retry for half a minute.
            get_hf_file_metadata(hf_hub_url(REPOSITORY, TOKENIZER, revision=REVISION))
            paths = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in SHA256]
    # The hub's clients report a lost connection or a full disk with errors of many types.
    except Exception as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(f"The model for '{SIGLIP2}' cannot be downloaded: {reason}. {WAYS_OUT}") from error
    return Path(str(paths[0])).parent


@cache
def _check(path: Path, stamp: str) -> None:
    """Other weights would give other features under the same kind. An unchanged file is read once."""
    checked = RowCache("checked files", SHA256[path.name])
    if list(checked.read([cache_key(stamp)])):
        return
    if file_digest(path) != SHA256[path.name]:
        raise InputError(
            f"{path.resolve()} is damaged, or is not the file of {REPOSITORY}. Delete it, and download it "
            "again. For other weights, name their folder as the feature: hf:FOLDER."
        )
    checked.add(cache_key(stamp), np.empty(0))
    checked.save()


def open_weights(folder: Path) -> Any:
    """The weights' file, as a context manager. Only what is asked for is read."""
    from safetensors import safe_open

    return safe_open(folder / WEIGHTS, "numpy")


class Siglip2:
    """The model is loaded only once a picture needs it."""

    kind = KIND
    code = ""  # an edited comment must not cost hours; a test pins the numbers instead
    side = DECODED_SIDE

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._tower: Any = None

    def compute(self, batch: "PictureBatch") -> np.ndarray:
        from PIL import Image

        from tagsvm.method.transformer.siglip import PictureTower

        with self._lock:
            if self._tower is None:
                with open_weights(model_folder()) as weights:
                    self._tower = PictureTower(weights.get_tensor)
        squares = (picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR) for picture in batch.pictures)
        return np.stack([self._tower.embed(np.asarray(square)) for square in squares])
