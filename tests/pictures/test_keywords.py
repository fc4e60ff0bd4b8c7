import zipfile

import pytest
from PIL import PngImagePlugin

from tagsvm.data.collection.library import read_library
from tests.pictures.files import exiftool, iptc_segment, write_dng, xmp


def tags(folder):
    library = read_library(folder)
    assert not library.is_test.any()
    return {image_id: library.tags.words(row) for row, image_id in enumerate(library.ids)}


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "avif"])
def test_embedded_xmp(tmp_path, scene, suffix):
    packet, text = xmp("hot dog", "R&amp;B", "cafe\u0301"), PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet.decode())
    options = {"png": {"pnginfo": text}, "tif": {"tiffinfo": {700: packet}}}.get(suffix, {"xmp": packet})
    scene().save(tmp_path / f"a.{suffix}", **options)
    assert tags(tmp_path) == {f"a.{suffix}": ["R&B", "café", "hot dog"]}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc(tmp_path, scene, encoding):
    scene().save(tmp_path / "one.jpg", extra=iptc_segment("café".encode(encoding)))
    scene().save(tmp_path / "two.jpg", extra=iptc_segment(b"hot dog", b"sea; sand"), xmp=xmp("sea", "sun"))
    assert tags(tmp_path) == {"one.jpg": ["café"], "two.jpg": ["hot dog", "sand", "sea", "sun"]}


def test_sidecars_in_both_namings(tmp_path, scene):
    (tmp_path / "trip").mkdir()
    for name in ("a.jpg", "b.jpg", "trip/a.jpg"):
        scene().save(tmp_path / name)
    (tmp_path / "a.XMP").write_bytes(xmp("dog"))
    (tmp_path / "trip/a.jpg.xmp").write_bytes(xmp("cat"))
    assert tags(tmp_path) == {"a.jpg": ["dog"], "b.jpg": [], "trip/a.jpg": ["cat"]}


def test_damaged_files_are_named_and_the_rest_is_read(tmp_path, scene, caplog):
    scene().save(tmp_path / "a.jpg", xmp=xmp("dog"))
    (tmp_path / "a.xmp").write_bytes(xmp("cat")[:200])
    (tmp_path / "b.jpg").write_text("no picture")
    assert tags(tmp_path) == {"a.jpg": ["dog"], "b.jpg": []}
    assert "a.xmp cannot be read" in caplog.text and "b.jpg cannot be read" in caplog.text


def test_each_level_of_a_nested_keyword_is_a_tag(tmp_path, scene):
    scene().save(tmp_path / "a.jpg", xmp=xmp("Animals|Guide dog"))
    assert tags(tmp_path) == {"a.jpg": ["Animals", "Guide dog"]}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["-XMP-dc:Subject=Smith, John", "-XMP-pdf:Keywords=Smith, John"], ["Smith, John"]),
        (["-XMP-pdf:Keywords=sea, sun"], ["sea", "sun"]),
        (["-XMP-digiKam:TagsList=Pets/Zoë"], ["Pets", "Zoë"]),
        (["-XMP-digiKam:TagsList=AC/DC", "-XMP-dc:Subject=AC/DC"], ["AC/DC"]),
        (["-XMP-lr:HierarchicalSubject=Pets|dog", "-XMP-dc:Subject=dog"], ["Pets", "dog"]),
        (
            ["-XMP-microsoft:LastKeywordXMP=Pets/dog", "-Subject=Pets/dog", "-XPKeywords=Pets/dog"],
            ["Pets", "dog"],
        ),
        (["-XMP-mediapro:CatalogSets=Pets|dog"], ["Pets", "dog"]),
        (["-XMP-mwg-kw:KeywordInfo={Hierarchy=[{Keyword=Pets,Children=[{Keyword=dog}]}]}"], ["Pets", "dog"]),
        (
            ['-XMP-acdsee:Categories=<Categories><Category Assigned="1">R&amp;B</Category></Categories>'],
            ["R&B"],
        ),
        (["-XPKeywords=犬;Smith, John"], ["Smith, John", "犬"]),
        (["-HierarchicalSubject=darktable|format|jpg", "-Subject=jpg", "-Subject=dog"], ["dog"]),
        (
            [f"-Subject=k{number:04}{'x' * 60}" for number in range(1000)],
            [f"k{n:04}{'x' * 60}" for n in range(1000)],
        ),
    ],
)
def test_fields_as_exiftool_writes_them(tmp_path, scene, options, expected):
    scene().save(tmp_path / "a.jpg")
    exiftool("-overwrite_original", *options, tmp_path / "a.jpg")
    assert tags(tmp_path) == {"a.jpg": expected}


def test_every_block_of_every_format(tmp_path, scene):
    every = ["exif é", "iptc é", "xmp é"]
    expected = dict.fromkeys(["a.jpg", "a.png", "a.tif", "b.dng"], every)
    expected |= dict.fromkeys(["a.webp", "a.heic", "a.avif"], every[::2]) | {"a.gif": every[2:]}
    for name in expected.keys() - {"b.dng"}:
        scene().save(tmp_path / name)
    write_dng(tmp_path / "b.dng", scene())
    exiftool("-overwrite_original", "-XPKeywords=exif é", "-IPTC:Keywords=iptc é", "-Subject=xmp é", tmp_path)
    assert tags(tmp_path) == expected
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in expected:
            archive.write(tmp_path / name, name)
    assert tags(tmp_path / "all.zip") == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32-be", "cp1252"])
def test_xmp_in_any_encoding(tmp_path, scene, encoding):
    packet = (xmp("café", "R&B").decode() + "\0\0").encode(encoding, "ignore")
    scene().save(tmp_path / "a.jpg", xmp=packet)
    scene().save(tmp_path / "b.jpg")
    (tmp_path / "b.xmp").write_bytes(packet)
    assert tags(tmp_path) == {"a.jpg": ["R&B", "café"], "b.jpg": ["R&B", "café"]}


def test_one_damaged_block_hides_no_other(tmp_path, scene):
    good = {"xmp": xmp("xmp"), "extra": iptc_segment(b"iptc")}
    scene().save(tmp_path / "exif.jpg", **good, exif=b"Exif\0\0nonsense12345")
    scene().save(tmp_path / "iptc.jpg", **good | {"extra": iptc_segment(b"iptc", tail=b"\xff" * 3)})
    scene().save(tmp_path / "xmp.jpg", **good | {"xmp": xmp("xmp")[:200]})
    assert tags(tmp_path) == {"exif.jpg": ["iptc", "xmp"], "iptc.jpg": ["iptc", "xmp"], "xmp.jpg": ["iptc"]}
    assert [name for name, _ in read_library(tmp_path).skipped] == ["xmp.jpg"]


@pytest.mark.parametrize(
    ("sidecar", "expected"),
    [(xmp("cat"), ["cat"]), (xmp(), []), (xmp(field="dc:type"), ["dog", "sea"]), (b"", ["dog", "sea"])],
)
def test_a_sidecar_that_has_a_keyword_field_replaces_the_embedded_ones(tmp_path, scene, sidecar, expected):
    scene().save(tmp_path / "a.JPG", xmp=xmp("dog"), extra=iptc_segment(b"sea"))
    (tmp_path / "a.jpg.xmp").write_bytes(sidecar)
    assert tags(tmp_path) == {"a.JPG": expected}


def test_a_photo_has_the_keywords_of_its_raw_file_too(tmp_path, scene):
    scene().save(tmp_path / "a.jpg", xmp=xmp("dog"))
    write_dng(tmp_path / "a.dng", scene())
    (tmp_path / "a.dng.xmp").write_bytes(xmp("Pets|Dogs|beagle", field="lr:hierarchicalSubject"))
    assert tags(tmp_path) == {"a.jpg": ["Dogs", "Pets", "beagle", "dog"]}
    assert read_library(tmp_path).hierarchy == {
        "Dogs": ("Pets", "Dogs"),
        "beagle": ("Pets", "Dogs", "beagle"),
    }


def test_a_keyword_is_nested_only_if_it_mostly_is(tmp_path, scene):
    photos = [("Paris", "People|Paris", "dog"), *[("Paris", "Pets|dog", "dog")] * 2]
    for number, keywords in enumerate(photos):
        scene().save(tmp_path / f"{number}.jpg", xmp=xmp(*keywords))
    assert read_library(tmp_path).hierarchy == {"dog": ("Pets", "dog")}


def test_a_link_to_one_of_the_librarys_folders_changes_no_id(tmp_path, scene):
    (tmp_path / "trip").mkdir()
    scene().save(tmp_path / "trip/a.jpg")
    (tmp_path / "best").symlink_to("trip")
    assert read_library(tmp_path).ids == read_library(tmp_path, ["best"]).ids == ["trip/a.jpg"]
