import struct

import pytest
from PIL import PngImagePlugin

from tagsvm.data.collection.images import read_images


def xmp(*keywords):
    items = "".join(f"<rdf:li>{keyword}</rdf:li>\n" for keyword in keywords)
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
    <x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
    <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">
    <dc:creator><rdf:Seq><rdf:li>Somebody</rdf:li></rdf:Seq></dc:creator>
    <dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>
    </rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def iptc_segment(*keywords):
    records = b"".join(b"\x1c\x02\x19" + struct.pack(">H", len(word)) + word for word in keywords)
    body = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(records)) + records
    return b"\xff\xed" + struct.pack(">H", len(body) + 2) + body


def tags(folder):
    images = read_images(folder)
    assert not images.is_test.any() and not images.is_labelled.any()
    return {image_id: images.tags.words(row) for row, image_id in enumerate(images.ids)}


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
