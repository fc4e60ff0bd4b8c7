import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from tagsvm.data.pictures.decode import UnreadablePicture
from tagsvm.data.pictures.source import open_pictures


def decoded(folder, picture, name, side=256, **options):
    picture.save(folder / name, **options)
    return open_pictures(folder).decode(name, side)


def difference(one, other):
    assert (one.mode, one.size) == ("RGB", other.size)
    return np.abs(np.asarray(one, float) - np.asarray(other.convert("RGB"))).mean()


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        *(("RGB", f"a.{suffix}") for suffix in ("JPG", "png", "bmp", "tif", "webp", "heic", "avif")),
        *(("CMYK", "a.jpg"), ("CMYK", "a.tif"), ("L", "a.jpg"), ("LA", "a.png")),
        *(("P", "a.gif"), ("P", "a.png"), ("1", "a.png")),
    ],
)
def test_usual_formats_and_modes(tmp_path, scene, mode, name):
    picture = scene().convert(mode)
    assert (
        difference(decoded(tmp_path, picture, name, quality=95 if "tif" not in name else None), picture) < 5
    )


@pytest.mark.parametrize(
    ("dtype", "scale", "name"),
    [("<u2", 257, "a.png"), (">u2", 257, "a.tif"), ("i4", 257, "a.tif"), ("f4", 1 / 255, "a.tif")],
)
def test_deep_pictures_are_scaled_not_clipped(tmp_path, scene, dtype, scale, name):
    grey = scene().convert("L")
    deep = Image.fromarray((np.asarray(grey, float) * scale).astype(dtype))
    assert difference(decoded(tmp_path, deep, name), grey) == 0


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "avif"])
@pytest.mark.parametrize("orientation", [3, 6])
def test_rotation_is_applied_once_in_every_format(tmp_path, scene, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    expected = scene().rotate({3: 180, 6: -90}[orientation], expand=True)
    assert difference(decoded(tmp_path, scene(), f"a.{suffix}", exif=exif.tobytes()), expected) < 10


@pytest.mark.parametrize("orientation", range(9))
def test_every_orientation_agrees_with_pillow(tmp_path, scene, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    ours = decoded(tmp_path, scene(), "a.png", exif=exif)
    with Image.open(tmp_path / "a.png") as picture:
        assert difference(ours, ImageOps.exif_transpose(picture)) == 0


def test_damaged_metadata_does_not_cost_the_picture(tmp_path, scene):
    picture = decoded(tmp_path, scene(), "a.png", exif=b"Exif\0\0nonsense", icc_profile=b"nonsense")
    assert difference(picture, scene()) == 0


def test_a_colour_profile_is_applied(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    picture = decoded(tmp_path, Image.new("RGB", (8, 8), "red"), "a.png", icc_profile=swapped)
    assert difference(picture, Image.new("RGB", (8, 8), "blue")) < 2


def test_transparent_parts_are_white(tmp_path):
    assert decoded(tmp_path, Image.new("RGBA", (4, 4), (9, 9, 9, 0)), "a.png").getpixel((0, 0)) == (255,) * 3
    assert decoded(tmp_path, Image.new("P", (4, 4)), "a.gif", transparency=0).getpixel((0, 0)) == (255,) * 3


@pytest.mark.parametrize("name", ["a.jpg", "a.bmp"])
def test_large_pictures_are_reduced(tmp_path, scene, name):
    assert decoded(tmp_path, scene(size=(1200, 800)), name, side=100).size == (150, 100)


@pytest.mark.parametrize("side", [11_000, 30_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, scene, side):
    scene().save(tmp_path / "a.png")
    content = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    (tmp_path / "a.png").write_bytes(
        content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    )
    with pytest.raises(UnreadablePicture, match=r"a\.png.*more than 120 megapixels"):
        open_pictures(tmp_path).decode("a.png", 64)


def test_a_thumbnail_keeps_its_shape_and_drops_metadata(tmp_path, scene):
    scene(size=(600, 400)).save(tmp_path / "a.jpg", comment="private", xmp=b"<private/>")
    jpeg = open_pictures(tmp_path).thumbnail("a.jpg", 90)
    assert b"private" not in jpeg
    assert difference(Image.open(io.BytesIO(jpeg)), scene(size=(90, 60))) < 8
