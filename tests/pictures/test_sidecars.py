import json
import os
import zipfile
from html import escape
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tagsvm.data.collection.library import read_library
from tagsvm.data.pictures.sidecars import undo_keywords, write_keywords
from tagsvm.errors import InputError
from tests.pictures.files import exiftool, iptc_segment, write_dng, xmp

PETS = {"dog": ("Pets", "dog")}
DARKTABLE = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="XMP Core 4.4.0-Exiv2">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
    xmlns:darktable="http://darktable.sf.net/" xmlns:dc="http://purl.org/dc/elements/1.1/"
   xmp:Rating="3" darktable:history_end="1">
   <darktable:history><rdf:Seq><rdf:li darktable:operation="flip" darktable:params="ff"/></rdf:Seq>
   </darktable:history>
   <dc:title><rdf:Alt><rdf:li xml:lang="x-default">Zoë &amp; me
at sea</rdf:li></rdf:Alt></dc:title>
   <dc:subject><rdf:Bag><rdf:li>sea</rdf:li></rdf:Bag></dc:subject>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""


@pytest.fixture
def folder(tmp_path, scene):
    scene().save(tmp_path / "a.jpg", xmp=xmp("Places|beach"), extra=iptc_segment(b"Smith, John"))
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def seen_by_exiftool(path):
    (fields,) = json.loads(exiftool("-json", "-struct", "-XMP:all", "--XMP-tagsvm:all", "-Warning", path))
    return fields


def own_and_written(folder):
    library = read_library(folder)
    return library.tags.words(0), library.written.words(0)


OWN = ["Places", "Smith, John", "beach"]


def test_a_new_sidecar_keeps_the_pictures_own_keywords(folder):
    before = contents(folder)
    changes = write_keywords(folder, {"a.jpg": ["dog", "<R&B>", "BEACH"]}, PETS)
    assert (changes.keywords, changes.sidecars) == (2, [folder / "a.jpg.xmp"])
    assert seen_by_exiftool(folder / "a.jpg.xmp") == {
        "SourceFile": str(folder / "a.jpg.xmp"),
        "Subject": ["Places", "beach", "Smith, John", "dog", "<R&B>"],
        "HierarchicalSubject": ["Places|beach", "Smith, John", "Pets|dog", "<R&B>"],
        "TagsList": ["Places/beach", "Smith, John", "Pets/dog", "<R&B>"],
    }
    assert own_and_written(folder) == (OWN, ["<R&B>", "dog"])
    assert undo_keywords(folder).keywords == 2
    assert contents(folder) == before


def test_exiv2_reads_what_we_wrote(folder):
    import exiv2

    write_keywords(folder, {"a.jpg": ["dog"]}, PETS)
    sidecar = exiv2.ImageFactory.open(str(folder / "a.jpg.xmp"))
    sidecar.readMetadata()
    assert "Pets/dog" in list(sidecar.xmpData()["Xmp.digiKam.TagsList"].value())
    sidecar.writeMetadata()  # as digiKam and darktable do
    assert own_and_written(folder) == (OWN, ["dog"])
    undo_keywords(folder)
    assert list(contents(folder)) == ["a.jpg"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jpg.xmp", DARKTABLE.encode()),
        ("a.XMP", DARKTABLE.replace("\n", "\r\n").encode()),
        ("a.xmp", DARKTABLE.replace("UTF-8", "UTF-16").encode("utf-16")),
    ],
)
def test_all_else_in_a_sidecar_survives(folder, name, content):
    sidecar = folder / name
    sidecar.write_bytes(content)
    sidecar.chmod(0o660)
    before = seen_by_exiftool(sidecar)
    write_keywords(folder, {"a.jpg": ["犬"]})
    added = {field: ["sea", "犬"] for field in ("Subject", "HierarchicalSubject", "TagsList")}
    assert seen_by_exiftool(sidecar) == before | added
    assert own_and_written(folder) == (["sea"], ["犬"])
    undo_keywords(folder)
    assert seen_by_exiftool(sidecar) == before
    assert sidecar.stat().st_mode & 0o777 == 0o660
    assert sorted(contents(folder)) == sorted(["a.jpg", name])


def test_writing_can_be_repeated_and_partly_taken_back(folder):
    write_keywords(folder, {"a.jpg": ["dog"]})
    once = contents(folder)
    assert write_keywords(folder, {"a.jpg": ["dog"]}).sidecars == []
    write_keywords(folder, {"a.jpg": ["cat", "sky"]})
    assert own_and_written(folder) == (OWN, ["cat", "dog", "sky"])
    write_keywords(folder, {}, withdrawn={"a.jpg": ["cat", "beach"]})
    undo_keywords(folder, keywords=["Sky"])
    assert contents(folder) == once


@pytest.mark.parametrize(
    ("edit", "own", "left"),
    [
        (["-Rating=4"], OWN, {"Rating"}),
        (["-TagsList+=Pets/cat"], sorted([*OWN, "Pets", "cat"]), {"TagsList"}),
        (["-TagsList-=Smith, John"], ["Places", "beach"], {"TagsList"}),
        (["-TagsList-=Pets/dog"], OWN, None),
    ],
)
def test_the_users_later_edits_count_and_stay(folder, edit, own, left):
    write_keywords(folder, {"a.jpg": ["dog"]}, PETS)
    exiftool("-overwrite_original", *edit, folder / "a.jpg.xmp")
    assert write_keywords(folder, {"a.jpg": ["dog"]}, PETS).keywords == 0
    assert own_and_written(folder) == (own, ["dog"])
    undo_keywords(folder)
    assert own_and_written(folder) == (own, [])
    if left:
        assert seen_by_exiftool(folder / "a.jpg.xmp").keys() - {"SourceFile", "XMPToolkit"} == left
    else:
        assert list(contents(folder)) == ["a.jpg"]


def test_our_keywords_stay_ours_where_a_photo_manager_copies_them(folder):
    write_keywords(folder, {"a.jpg": ["dog"]}, PETS)
    exiftool("-overwrite_original", "-IPTC:Keywords+=dog", "-IPTC:Keywords+=sun", folder / "a.jpg")
    assert own_and_written(folder) == ([*OWN, "sun"], ["dog"])
    exiftool("-overwrite_original", "-Subject+=Pets", folder / "a.jpg.xmp")
    assert own_and_written(folder) == (OWN, ["dog"])


def test_each_file_of_a_photo_gets_a_sidecar_and_no_other_photo(folder, scene):
    write_dng(folder / "a.dng", scene())
    scene().save(folder / "a.png")
    (folder / "a.xmp").write_bytes(xmp("sea"))
    changes = write_keywords(folder, {"a.jpg": ["dog"]})
    assert (changes.keywords, [path.name for path in changes.sidecars]) == (1, ["a.jpg.xmp", "a.dng.xmp"])
    assert read_library(folder).written.holding(["dog"]).tolist() == [True, False]
    assert undo_keywords(folder).keywords == 1


def test_a_damaged_sidecar_is_left_alone_and_stops_nothing(folder, scene):
    scene().save(folder / "b.jpg")
    (folder / "a.jpg.xmp").write_text(DARKTABLE[:300])
    changes = write_keywords(folder, {"a.jpg": ["dog"], "b.jpg": ["dog"]})
    assert [Path(name).name for name, _ in changes.skipped] == ["a.jpg.xmp"]
    assert changes.sidecars == [folder / "b.jpg.xmp"]
    assert (folder / "a.jpg.xmp").read_text() == DARKTABLE[:300]


def test_a_kill_leaves_the_sidecar_whole(folder):
    (folder / "a.jpg.xmp").write_text(DARKTABLE)
    before = contents(folder)
    if (child := os.fork()) == 0:
        os.fsync = lambda _: os._exit(1)
        write_keywords(folder, {"a.jpg": ["dog"]})
        os._exit(0)
    assert os.waitpid(child, 0)[1] != 0
    assert contents(folder).items() > before.items()
    undo_keywords(folder)
    assert contents(folder) == before


WORDS = st.lists(st.text("aB/,<&'é犬", min_size=1, max_size=3), max_size=4)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(own=WORDS, first=WORDS, second=WORDS, has_sidecar=st.booleans())
def test_the_users_keywords_are_the_same_after_any_writing(tmp_path_factory, own, first, second, has_sidecar):
    folder = tmp_path_factory.mktemp("library")
    packet = xmp(*map(escape, own))
    Image.new("RGB", (8, 8)).save(folder / "a.jpg", xmp=b"" if has_sidecar else packet)
    if has_sidecar:
        (folder / "a.xmp").write_bytes(packet)
    before = sorted(contents(folder))
    write_keywords(folder, {"a.jpg": first})
    write_keywords(folder, {"a.jpg": second})
    assert own_and_written(folder) == (sorted(set(own)), sorted({*first, *second} - set(own)))
    undo_keywords(folder)
    assert own_and_written(folder) == (sorted(set(own)), [])
    assert sorted(contents(folder)) == before


def test_a_zip_file_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "images.zip", "w") as archive:
        archive.writestr("a.jpg", "")
    with pytest.raises(InputError, match="Unpack it first"):
        write_keywords(tmp_path, {"a.jpg": ["dog"]})


def test_undo_leaves_a_parent_keyword_that_the_user_added_later(folder):
    write_keywords(folder, {"a.jpg": ["dog"]}, PETS)
    exiftool("-overwrite_original", "-XMP-dc:Subject+=Pets", folder / "a.jpg.xmp")
    assert write_keywords(folder, {"a.jpg": ["dog", "Pets"]}, PETS).keywords == 0
    undo_keywords(folder)
    assert seen_by_exiftool(folder / "a.jpg.xmp")["Subject"] == ["Places", "beach", "Smith, John", "Pets"]


@pytest.mark.parametrize("content", ["<rdf:Seq/>", "<!-- none -->"])
def test_an_empty_field_gets_the_photos_own_keywords_too(folder, content):
    field = f'<d:TagsList xmlns:d="http://www.digikam.org/ns/1.0/">{content}</d:TagsList>'
    (sidecar := folder / "a.xmp").write_text(DARKTABLE.replace("<dc:title>", f"{field}<dc:title>"), "utf-8")
    write_keywords(folder, {"a.jpg": ["dog"]})
    assert seen_by_exiftool(sidecar)["TagsList"] == ["sea", "dog"]
    undo_keywords(folder)
    assert not seen_by_exiftool(sidecar)["TagsList"]


def test_an_excluded_raw_file_gets_no_sidecar(folder, scene):
    write_dng(folder / "a.dng", scene())
    assert write_keywords(folder, {"a.jpg": ["dog"]}, exclude=["*.dng"]).sidecars == [folder / "a.jpg.xmp"]
