import os
import subprocess
import sys

import pytest

from tagsvm.data.fingerprints import file_digest
from tagsvm.data.official import inputs
from tagsvm.data.official.fetch import settle
from tagsvm.errors import InputError
from tests.loopback import Served
from tests.official import miniature
from tests.official.miniature import RAR, pack, unpack, zipped

USUAL_NLTK_PREFIXES = inputs.NLTK_PREFIXES


def fingerprint(data_dir, dataset="nuswide", part="tags"):
    return inputs.fingerprint(data_dir, dataset, part, file_digest)


def download(data_dir, server, archives):
    server.files = {name: Served(zipped(members)) for name, members in archives.items()}
    settle(data_dir, [("nuswide", "tags")], [], server.sources(), server.checksums(), timeout=5, retries=0)


@pytest.mark.parametrize("release", [miniature.nuswide, miniature.nuswide_2025])
def test_a_first_download_leaves_the_fingerprint_as_it_was(tmp_path, server, release):
    before = fingerprint(tmp_path)
    assert not inputs.is_present(tmp_path, "nuswide", "tags") and not list(tmp_path.iterdir())
    download(tmp_path, server, release())
    assert inputs.is_present(tmp_path, "nuswide", "tags") and not inputs.is_present(
        tmp_path, "nuswide", "features"
    )
    assert fingerprint(tmp_path) == before

    downloaded = tmp_path / "downloads/nuswide/NUS_WID_Tags.zip"
    by_hand = downloaded.rename(pack(tmp_path / "raw/nuswide", {}) / downloaded.name)
    assert fingerprint(tmp_path) == before
    by_hand.write_bytes(zipped({"All_Tags.txt": b"other"}))
    assert fingerprint(tmp_path) != before


def test_a_later_download_of_other_content_stops_the_run_that_was_planned_for_the_first(tmp_path, server):
    archives, before = miniature.nuswide_2025(), fingerprint(tmp_path)
    download(tmp_path, server, archives)
    (tmp_path / "downloads/nuswide/NUS_WID_Tags.zip").unlink()
    archives["NUS_WID_Tags.zip"]["All_Tags.txt"] = b"other"
    with pytest.raises(InputError, match="differs from the one that was first downloaded"):
        download(tmp_path, server, archives)
    assert fingerprint(tmp_path) != before
    download(tmp_path, server, archives)


@pytest.mark.parametrize("place", [pack, unpack])
def test_the_fingerprint_follows_the_content_that_is_read_and_nothing_else(tmp_path, place):
    archives = miniature.nuswide()
    folder = place(tmp_path / "raw/nuswide/a", archives)
    tags, features = fingerprint(tmp_path), fingerprint(tmp_path, part="features")
    folder = folder.rename(folder.with_name("b"))
    (folder / "notes.txt").write_text("mine")
    for path in inputs.input_files(tmp_path, "nuswide", "tags"):
        os.utime(path, (0, 0))
    assert fingerprint(tmp_path) == tags

    archives["Groundtruth.zip"]["AllLabels/Labels_sky.txt"] = b"1\n"
    place(folder, archives)
    assert fingerprint(tmp_path) != tags
    assert fingerprint(tmp_path, part="features") == features


def test_files_placed_by_hand_come_before_downloads(tmp_path):
    pack(tmp_path / "downloads/nuswide", miniature.nuswide())
    folder = pack(tmp_path / "raw/nuswide", {RAR: miniature.nuswide()[RAR]})
    assert inputs.input_files(tmp_path, "nuswide", "features") == [folder / RAR]


def test_some_unpacked_features_do_not_hide_the_archive(tmp_path):
    folder = pack(tmp_path / "raw/nuswide", miniature.nuswide())
    (folder / "Normalized_CH.dat").write_text("0")
    assert inputs.input_files(tmp_path, "nuswide", "features") == [folder / RAR]


def test_links_are_followed_even_in_circles(tmp_path):
    elsewhere = pack(tmp_path / "elsewhere", miniature.nuswide())
    folder = pack(tmp_path / "raw/nuswide", {})
    (folder / "shared").symlink_to(elsewhere)
    (elsewhere / "back").symlink_to(folder)
    (folder / RAR).symlink_to(tmp_path / "nowhere")
    assert inputs.input_files(tmp_path, "nuswide", "features") == [folder / "shared" / RAR]


def test_a_lexicon_by_hand_then_from_nltk_data_then_downloaded(tmp_path, monkeypatch):
    brown = {"brown.zip": miniature.lexicons()["brown.zip"]}
    monkeypatch.setenv("NLTK_DATA", os.pathsep.join([str(tmp_path / "none"), str(tmp_path / "nltk")]))
    with pytest.raises(InputError, match=r"brown.zip is missing.*raw/brown"):
        inputs.lexicon_zip_or_folder(tmp_path, "brown")
    for place, folder, expected in [
        (pack, "downloads/brown", "brown.zip"),
        (pack, "nltk/corpora", "brown.zip"),
        (unpack, "nltk/corpora", "brown/brown"),
        (pack, "raw/brown", "brown.zip"),
        (unpack, "raw/brown", "brown/brown"),
    ]:
        place(tmp_path / folder, brown)
        assert inputs.lexicon_zip_or_folder(tmp_path, "brown") == tmp_path / folder / expected


def test_the_search_path_is_nltks_own(monkeypatch):
    monkeypatch.setenv("NLTK_DATA", f"~/mine{os.pathsep}/opt/theirs")
    monkeypatch.setattr(inputs, "NLTK_PREFIXES", USUAL_NLTK_PREFIXES)
    program = "import nltk; print(*nltk.data.path, sep='\\n')"
    nltks = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert list(map(str, inputs.nltk_search_path())) == nltks


def test_importing_it_loads_no_heavy_library():
    program = "import sys, tagsvm.data.official.inputs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "nltk", "requests"} & set(loaded)
