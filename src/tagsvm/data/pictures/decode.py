"""From a picture file of any usual kind to upright 8-bit sRGB."""

import io
import struct
import warnings
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import IO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageFile, UnidentifiedImageError

from tagsvm.errors import InputError

MAX_PIXELS = 120_000_000
MAX_JPEG_PIXELS = 250_000_000  # more, as a JPEG is decoded at a fraction of its size
FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF")
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
REASONS: dict[type, str] = {
    UnidentifiedImageError: "it is damaged or not a picture",
    Image.DecompressionBombError: (
        f"it has more than {MAX_PIXELS // 10**6} megapixels ({MAX_JPEG_PIXELS // 10**6} for a JPEG); "
        "save a smaller copy"
    ),
}

pillow_heif.register_heif_opener()
# Pillow's own limit is below what phones take. It warns past this number, and refuses at twice that.
Image.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # `open_picture` refuses those itself


class UnreadablePicture(InputError):
    """A picture that is damaged, of an unknown format or past the limits."""

    def __init__(self, path: Path, cause: Exception) -> None:
        reason = REASONS.get(type(cause)) or str(cause).strip().rstrip(".")
        super().__init__(f"{path} cannot be read: {reason}.")


def open_picture(file: IO[bytes]) -> ImageFile.ImageFile:
    """Read the header only."""
    picture = Image.open(file, formats=FORMATS)
    if picture.width * picture.height > (
        MAX_JPEG_PIXELS if picture.format in ("JPEG", "MPO") else MAX_PIXELS
    ):
        raise Image.DecompressionBombError
    return picture


def to_upright_rgb(picture: Image.Image, side: int) -> Image.Image:
    """Decode, reducing by a whole factor while the shorter side stays at least `side`."""
    picture.draft(None, (side, side))
    picture.load()
    orientation, profile = _orientation(picture), picture.info.get("icc_profile")
    picture = _to_opaque_bytes(picture)
    picture = _to_srgb(picture.reduce(max(1, min(picture.size) // side)), profile)
    return picture.transpose(UPRIGHT[orientation]) if orientation in UPRIGHT else picture


def to_jpeg(picture: Image.Image, size: int) -> bytes:
    """The picture within a square of `size` pixels."""
    picture.thumbnail((size, size))
    picture.info = {}  # a gallery gets passed on, and must not carry the photo's comments
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def _orientation(picture: Image.Image) -> int:
    """Damaged EXIF data is no reason to skip a picture."""
    with suppress(SyntaxError, ValueError, struct.error):
        return picture.getexif().get(ExifTags.Base.Orientation, 1)
    return 1


def _to_opaque_bytes(picture: Image.Image) -> Image.Image:
    """Eight bits a channel, on white where transparent."""
    # Pillow's conversion would clip deep grey pictures instead of scaling them.
    if picture.mode.startswith("I"):
        return Image.fromarray((np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8))
    if picture.mode == "F":
        levels = np.nan_to_num(np.asarray(picture), posinf=0).clip(0)
        return Image.fromarray((levels * (255 / max(1, levels.max()))).round().astype(np.uint8))
    if picture.has_transparency_data:
        layer, white = picture.convert("RGBA"), Image.new("RGB", picture.size, "white")
        white.paste(layer, mask=layer)
        return white
    return picture if picture.mode in ("RGB", "L", "CMYK") else picture.convert("RGB")


def _to_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    transform = _transform(profile, picture.mode) if profile and picture.mode != "L" else None
    return transform.apply(picture) if transform else picture.convert("RGB")


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged or made for other channels, which viewers ignore too."""
    with suppress(ImageCms.PyCMSError):
        return ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    return None
