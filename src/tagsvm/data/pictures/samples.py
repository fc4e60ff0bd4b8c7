"""From a picture's samples, of whatever depth, to eight bits a channel."""

from collections.abc import Callable, Iterable
from typing import IO

import numpy as np
from PIL import ExifTags, Image

WHITE_IS_ZERO = 0
STRIP_PIXELS = 2**20


def strips(picture: Image.Image, multiple: int = 1) -> Iterable[tuple[int, Image.Image]]:
    """The top row and the pixels of each strip, so that no copy of the whole picture is made."""
    height = multiple * max(1, STRIP_PIXELS // (picture.width * multiple))
    if height >= picture.height:
        return [(0, picture)]
    tops = range(0, picture.height, height)
    return ((top, picture.crop((0, top, picture.width, min(top + height, picture.height)))) for top in tops)


def opaque_bytes(picture: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """What brings a strip of this picture to eight bits a channel, on white where it is transparent."""
    if not picture.mode.startswith(("I", "F")):
        return _flatten
    # Pillow's conversion would clip deep grey pictures instead of scaling them.
    tags = getattr(picture, "tag_v2", {})
    bits = tags.get(ExifTags.Base.BitsPerSample, (16,))[0]
    # Pillow holds these in signed numbers.
    is_unsigned = picture.mode == "I" and tags.get(ExifTags.Base.SampleFormat, (1,))[0] == 1
    is_inverted = tags.get(ExifTags.Base.PhotometricInterpretation) == WHITE_IS_ZERO

    def samples(strip: Image.Image) -> np.ndarray:
        return np.asarray(strip).view(np.uint32) if is_unsigned else np.asarray(strip)

    scale = _scaling((samples(strip) for _, strip in strips(picture)), bits, is_inverted)
    return lambda strip: Image.fromarray(scale(samples(strip)))


def _flatten(strip: Image.Image) -> Image.Image:
    if strip.has_transparency_data:
        layer = strip.convert("RGBA")
        white = Image.new("RGB", strip.size, "white")
        white.paste(layer, mask=layer)
        return white
    return strip if strip.mode in ("RGB", "L", "CMYK") else strip.convert("RGB")


def _scaling(parts: Iterable[np.ndarray], bits: int, is_inverted: bool) -> Callable[[np.ndarray], np.ndarray]:
    """Floats run from 0 to 1, or to their largest. Whole numbers span their bits, or 16 if they fit."""
    lowest = highest = 0
    for part in parts:
        finite = np.nan_to_num(part, posinf=0)
        lowest = min(lowest, finite.min())
        highest = max(highest, finite.max())
        is_signed = part.dtype.kind == "i"
    if bits > 16 and lowest >= -(2**15) and highest < 2**16:
        bits = 16
    elif is_signed and lowest >= 0:
        bits -= 1
    black = -(2 ** (bits - 1)) if lowest < 0 else 0

    def scale(part: np.ndarray) -> np.ndarray:
        if part.dtype.kind == "f":
            levels = (np.nan_to_num(part, posinf=0).clip(0) * (255 / max(1, highest))).round()
        else:
            levels = (part.astype(np.int64) - black) * 256 >> bits
        return (255 - levels if is_inverted else levels).astype(np.uint8)

    return scale


def read_tiff(file: IO[bytes], reserve: Callable[[int, int], None]) -> Image.Image:
    """A TIFF that Pillow does not know, such as colour in floats. `reserve` gets its pixels and bytes."""
    import tifffile

    file.seek(0)
    with tifffile.TiffFile(file, name="picture.tif") as tiff:
        page = tiff.pages.first
        pixels = page.imagewidth * page.imagelength
        reserve(pixels, 2 * page.nbytes + 12 * pixels)
        array = page.asarray(maxworkers=1)
        is_colour = page.photometric == tifffile.PHOTOMETRIC.RGB
        has_alpha = any(page.extrasamples)
    array = np.moveaxis(array, page.axes.index("S"), -1) if "S" in page.axes else array[..., None]
    array = array[..., : (3 if is_colour else 1) + has_alpha]
    parts = np.array_split(array, min(len(array), 1 + array.size // STRIP_PIXELS))
    scale = _scaling(parts, page.bitspersample, page.photometric == WHITE_IS_ZERO)
    levels = np.concatenate([scale(part) for part in parts])
    return Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)
