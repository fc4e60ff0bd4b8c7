"""From a picture file of any usual kind to upright 8-bit sRGB."""

import io
import math
import struct
import threading
import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageFile, PngImagePlugin, TiffImagePlugin, UnidentifiedImageError

from tagsvm.data.pictures.listing import DECODING_MB
from tagsvm.data.pictures.samples import opaque_bytes, read_tiff, strips
from tagsvm.errors import InputError

MAX_PIXELS = 120_000_000
MAX_JPEG_PIXELS = 250_000_000  # more, as a JPEG is decoded at a fraction of its size
MAX_ASPECT = 64  # a longer picture is reduced below the side that was asked for
SHARED_BYTES = DECODING_MB * 900_000  # the rest is for strips and results
JPEGS = ("JPEG", "MPO")
# The formats, and the bytes that a pixel takes at the decoder's peak.
PIXEL_BYTES = {
    **{"JPEG": 4, "PNG": 4, "GIF": 4, "BMP": 4, "PPM": 4, "PSD": 8},
    **{"TIFF": 4, "HEIF": 8, "AVIF": 12, "WEBP": 16, "JPEG2000": 24},
}
RAW_PIXEL_BYTES = 16
RAW_ORIENTATIONS = {3: 3, 5: 8, 6: 6}  # from LibRaw's numbers to EXIF's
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

# Photoshop's XMP can be far larger than the text that Pillow allows a PNG.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
pillow_heif.register_heif_opener()
# The C library returns blocks this large to the system. Smaller ones would stay with each thread.
Image.core.set_block_size(64 * 2**20)
# Pillow's own limit is below what phones take. It warns past this number, and refuses at twice that.
Image.MAX_IMAGE_PIXELS = MAX_JPEG_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # `decode` refuses those itself
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # of damaged EXIF, in no named file


class UnreadablePicture(InputError):
    """A picture that is damaged, of an unknown format or past the limits."""

    def __init__(self, path: Path, cause: Exception) -> None:
        stated = getattr(cause, "strerror", None) or str(cause).strip().rstrip(".")
        self.reason = REASONS.get(type(cause), stated)
        super().__init__(f"{path} cannot be read: {self.reason}.")


class _SharedMemory:
    """Makes threads take turns with large pictures."""

    def __init__(self) -> None:
        self._free = SHARED_BYTES
        self._changed = threading.Condition()

    @contextmanager
    def hold(self, size: int) -> Iterator[None]:
        if size > SHARED_BYTES:
            raise ValueError(f"it would take more than {DECODING_MB:,} MB to decode; save a smaller copy")
        with self._changed:
            self._changed.wait_for(lambda: self._free >= size)
            self._free -= size
        try:
            yield
        finally:
            with self._changed:
                self._free += size
                self._changed.notify_all()


_memory = _SharedMemory()


def open_picture(file: IO[bytes]) -> ImageFile.ImageFile:
    """Read the header only."""
    return Image.open(file, formats=list(PIXEL_BYTES))


def decode(file: IO[bytes], side: int, is_raw: bool = False) -> Image.Image:
    """The upright sRGB picture, reduced by a whole factor while the shorter side stays at least `side`."""
    if is_raw:
        return _decode_raw(file, side)
    try:
        return _decode_whole(file, side)
    except UnidentifiedImageError:
        file.seek(0)
        start = file.read(4)
        if start in TiffImagePlugin.PREFIXES:
            with ExitStack() as stack:
                return _reduce(read_tiff(file, lambda pixels, size: _reserve(stack, pixels, size)), side)
        if start == b"\x89PNG":
            return _decode_whole(_without_damaged_chunks(file), side)
        raise


def _reserve(stack: ExitStack, pixels: int, size: int, limit: int = MAX_PIXELS) -> None:
    if pixels > limit:
        raise Image.DecompressionBombError
    stack.enter_context(_memory.hold(size))


def _decode_whole(file: IO[bytes], side: int, orientation: int = 1) -> Image.Image:
    """`orientation` is for a picture that states none."""
    file_size = file.seek(0, io.SEEK_END)
    with ExitStack() as stack:
        picture = open_picture(file)
        if _is_misread(picture):
            raise UnidentifiedImageError
        pixels = picture.width * picture.height
        picture.draft(None, (side, side))
        limit = MAX_JPEG_PIXELS if picture.format in JPEGS else MAX_PIXELS
        _reserve(stack, pixels, _peak_bytes(picture, pixels, file_size), limit)
        stack.callback(picture.close)  # frees the pixels before the next thread has its turn
        if picture.format in JPEGS:
            _load_jpeg(picture, file)
        picture.load()
        return _turn(_reduce(picture, side), _orientation(picture) or orientation)


def _is_misread(picture: Any) -> bool:
    """Pillow takes an uncompressed TIFF's colour planes for eight bits deep."""
    if picture.format != "TIFF" or picture.use_load_libtiff:
        return False
    is_planar = picture.tag_v2.get(ExifTags.Base.PlanarConfiguration) == 2
    return is_planar and picture.tag_v2.get(ExifTags.Base.BitsPerSample, [1])[0] > 8


def _peak_bytes(picture: Any, pixels: int, file_size: int) -> int:
    if picture.format in JPEGS:
        # A progressive JPEG keeps all its coefficients, at two bytes each, however small it is decoded.
        blocks = [across * down for _, across, down, _ in picture.layer]
        coefficients = pixels * sum(blocks) // max(blocks) if picture.info.get("progressive") else 0
        return 2 * coefficients + PIXEL_BYTES["JPEG"] * picture.width * picture.height
    size = pixels * PIXEL_BYTES[picture.format]
    if picture.format != "TIFF":
        return size + (file_size if picture.format in ("WEBP", "AVIF") else 0)
    if _orientation(picture) > 1:  # Pillow turns a TIFF at full size
        size *= 2
    if picture.use_load_libtiff:  # which maps the file, and unpacks a strip or a row of tiles at a time
        tags = picture.tag_v2
        rows = tags.get(ExifTags.Base.TileLength) or tags.get(ExifTags.Base.RowsPerStrip, picture.height)
        row_bytes = picture.width * sum(tags.get(ExifTags.Base.BitsPerSample, [1])) // 8
        size += file_size + min(rows, picture.height) * row_bytes
    return size


def _load_jpeg(picture: Any, file: IO[bytes]) -> None:
    """Cameras leave out the end marker of some panoramas. One that lacks a tenth of its rows is refused."""
    markers = [b"\xff\xd9"]
    picture.load_read = lambda size: file.read(size) or (markers.pop() if markers else b"")
    picture.load()
    row = picture.crop((0, picture.height * 9 // 10, picture.width, picture.height * 9 // 10 + 1))
    if not markers and row.getcolors(maxcolors=1):  # libjpeg fills in plain grey
        raise OSError("it is cut short")


def _without_damaged_chunks(file: IO[bytes]) -> IO[bytes]:
    """Viewers pass over a PNG's text or profile if its checksum is wrong."""
    file.seek(0)
    mended = io.BytesIO()
    mended.write(file.read(8))
    while len(head := file.read(8)) == 8:
        content = file.read(int.from_bytes(head[:4]))
        checksum = file.read(4)
        if head[4:5].isupper() or zlib.crc32(head[4:] + content) == int.from_bytes(checksum):
            mended.write(head + content + checksum)
    return mended


def _decode_raw(file: IO[bytes], side: int) -> Image.Image:
    """The camera's own preview or, if it has none, the sensor's data at half size."""
    import rawpy

    file_size = file.seek(0, io.SEEK_END)
    # Given a path, LibRaw reads only the parts that it needs.
    source: Any = file.name if isinstance(file, io.BufferedReader) and str(file.name).isprintable() else file
    preview = None
    try:
        file.seek(0)
        with _memory.hold(file_size), rawpy.imread(source) as raw:
            pixels = raw.sizes.raw_width * raw.sizes.raw_height
            orientation = RAW_ORIENTATIONS.get(raw.sizes.flip, 1)
            with suppress(rawpy.LibRawError):
                preview = raw.extract_thumb().data
    except rawpy.LibRawError:
        return _decode_whole(file, side)  # most RAW files are TIFFs that begin with a preview
    if isinstance(preview, bytes):
        with suppress(OSError):
            return _decode_whole(io.BytesIO(preview), side, orientation)
    elif preview is not None:
        return _turn(_reduce(Image.fromarray(preview.squeeze()), side), orientation)
    file.seek(0)
    with _memory.hold(file_size + pixels * RAW_PIXEL_BYTES), rawpy.imread(source) as raw:
        return _reduce(Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True).squeeze()), side)


def _reduce(picture: Image.Image, side: int) -> Image.Image:
    """In sRGB. It goes strip by strip, so that no second copy of the pixels is held."""
    longest = math.sqrt(picture.width * picture.height / MAX_ASPECT)
    factor = max(1, min(picture.size) // side, int(longest / side))
    to_bytes = opaque_bytes(picture)
    if picture.mode in ("RGB", "L") and not picture.has_transparency_data:
        return _to_srgb(picture.reduce(factor), picture.info.get("icc_profile"))
    parts = {top: to_bytes(strip).reduce(factor) for top, strip in strips(picture, factor)}
    small = Image.new(parts[0].mode, (parts[0].width, math.ceil(picture.height / factor)))
    for top, part in parts.items():
        small.paste(part, (0, top // factor))
    return _to_srgb(small, picture.info.get("icc_profile"))


def _turn(picture: Image.Image, orientation: int) -> Image.Image:
    return picture.transpose(UPRIGHT[orientation]) if orientation in UPRIGHT else picture


def to_jpeg(picture: Image.Image, size: int) -> bytes:
    """The picture within a square of `size` pixels."""
    picture.thumbnail((size, size))
    picture.info = {}  # a gallery gets passed on, and must not carry the photo's comments
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def _orientation(picture: Image.Image) -> int:
    """0 if it is not stated. Damaged EXIF data is no reason to skip a picture."""
    with suppress(SyntaxError, ValueError, struct.error):
        return picture.getexif().get(ExifTags.Base.Orientation, 0)
    return 0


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
