import io
import struct
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from tagsvm.data.pictures import decode, samples
from tagsvm.data.pictures.decode import UnreadablePicture
from tagsvm.data.pictures.source import open_pictures
from tests.pictures.files import write_dng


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


@pytest.mark.parametrize(
    ("dtype", "black", "white", "photometric"),
    [
        ("u2", 65535, 0, "miniswhite"),
        ("f4", 1, 0, "miniswhite"),
        ("i2", -32768, 32767, "minisblack"),
        ("i2", 0, 32767, "minisblack"),
        ("u4", 0, 2**32 - 1, "minisblack"),
        ("f8", 0, 1, "minisblack"),
        *(("f4", 0, 1, "rgb"), ("f2", 0, 1, "rgb"), ("u2", 0, 65535, "rgb"), ("u4", 0, 2**32 - 1, "rgb")),
    ],
)
def test_tiffs_of_scanners_and_editors(tmp_path, scene, dtype, black, white, photometric):
    picture = scene().convert("RGB" if photometric == "rgb" else "L")
    values = black + np.asarray(picture) / 255 * (white - black)
    tifffile.imwrite(tmp_path / "a.tif", values.astype(dtype), photometric=photometric)
    assert difference(open_pictures(tmp_path).decode("a.tif", 256), picture) < 0.1


def test_a_deep_tiff_in_colour_planes(tmp_path, scene):
    planes = np.moveaxis(np.asarray(scene(), "u2") * 257, 2, 0)
    tifffile.imwrite(tmp_path / "a.tif", planes, photometric="rgb", planarconfig="separate")
    assert difference(open_pictures(tmp_path).decode("a.tif", 256), scene()) == 0


def test_a_jpeg_may_lack_its_end_marker_but_not_its_lower_half(tmp_path, scene):
    whole = decoded(tmp_path, scene(size=(300, 200)), "a.jpg")
    content = (tmp_path / "a.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(content[:-2])
    assert difference(open_pictures(tmp_path).decode("a.jpg", 256), whole) == 0
    (tmp_path / "a.jpg").write_bytes(content[: len(content) // 2])
    with pytest.raises(UnreadablePicture, match="cut short"):
        open_pictures(tmp_path).decode("a.jpg", 256)


def test_a_pngs_text_may_be_huge_or_damaged(tmp_path, scene):
    text = PngImagePlugin.PngInfo()
    text.add_text("history", "x" * 2**21, zip=True)
    assert difference(decoded(tmp_path, scene(), "a.png", pnginfo=text), scene()) == 0
    (tmp_path / "a.png").write_bytes((tmp_path / "a.png").read_bytes().replace(b"history", b"mystery"))
    assert difference(open_pictures(tmp_path).decode("a.png", 256), scene()) == 0


@pytest.mark.parametrize("preview", ["jpeg", "bitmap", None])
def test_raw_files_are_upright(tmp_path, scene, preview):
    picture = scene(size=(384, 256))
    write_dng(tmp_path / "a.dng", picture, preview, orientation=6)
    found = open_pictures(tmp_path).decode("a.dng", 256)
    expected = picture.rotate(-90, expand=True)
    if preview:
        assert difference(found, expected) < 3
    else:  # developed, with another tone curve
        greys = [np.ravel(one.convert("L").resize((8, 12))) for one in (found, expected)]
        assert np.corrcoef(greys)[0, 1] > 0.8


@pytest.mark.parametrize("mode", ["RGBA", "P", "I;16", "CMYK"])
def test_strips_give_the_same_pixels_as_the_whole(tmp_path, scene, monkeypatch, mode):
    picture = scene(size=(203, 151))
    picture = (
        Image.fromarray(np.asarray(picture, "u2")[..., 0] * 257) if mode == "I;16" else picture.convert(mode)
    )
    whole = decoded(tmp_path, picture, "a.tif", side=40)
    monkeypatch.setattr(samples, "STRIP_PIXELS", 2000)
    assert difference(decoded(tmp_path, picture, "a.tif", side=40), whole) == 0


def test_threads_take_turns_with_large_pictures(tmp_path, scene, monkeypatch):
    scene(size=(100, 100)).save(tmp_path / "large.png")
    scene(size=(200, 100)).save(tmp_path / "huge.png")
    monkeypatch.setattr(decode, "SHARED_BYTES", 60_000)
    monkeypatch.setattr(decode, "_memory", decode._SharedMemory())
    events = []
    reduce = decode._reduce

    def watched(picture, side):
        events.append("start")
        time.sleep(0.01)
        events.append("end")
        return reduce(picture, side)

    monkeypatch.setattr(decode, "_reduce", watched)
    pictures = open_pictures(tmp_path)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(pictures.decode, ["large.png"] * 4, [32] * 4))
    assert events == ["start", "end"] * 4
    with pytest.raises(UnreadablePicture, match="MB to decode"):
        pictures.decode("huge.png", 32)
