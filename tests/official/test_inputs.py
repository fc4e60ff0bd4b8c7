import os
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from tagsvm.data.fingerprints import file_digest
from tagsvm.data.official import inputs
from tagsvm.data.official.fetch import fetch
from tagsvm.errors import InputError
from tests.loopback import Served
from tests.official import miniature
from tests.official.miniature import RAR, pack, unpack, zipped

USUAL_NLTK_PREFIXES = inputs.NLTK_PREFIXES


def fingerprint(data_dir, part="tags", run_id=None):
    """As a new run would see it, unless a run is named."""
    return inputs.fingerprint(data_dir, "nuswide", part, file_digest, run_id or inputs.new_run_id(data_dir))


def input_files(data_dir, dataset, part):
    return [path for found in inputs.locate_part(data_dir, dataset, part) for path in found.files]


def download(data_dir, server, archives, run_id=inputs.PROCESS_RUN_ID):
    server.files = {name: Served(zipped(members)) for name, members in archives.items()}
    fetch(data_dir, "nuswide", "tags", run_id=run_id, sources=server.sources(), retries=0)


@pytest.mark.parametrize("release", [miniature.nuswide, miniature.nuswide_2025])
def test_a_first_download_leaves_the_fingerprint_as_it_was(tmp_path, server, release):
    run = inputs.new_run_id(tmp_path)
    before = fingerprint(tmp_path, run_id=run)
    assert not inputs.is_present(tmp_path, "nuswide", "tags") and not list(tmp_path.iterdir())
    download(tmp_path, server, release(), run)
    assert inputs.is_present(tmp_path, "nuswide", "tags") and not inputs.is_present(
        tmp_path, "nuswide", "features"
    )
    assert fingerprint(tmp_path) == fingerprint(tmp_path, run_id=run) == before

    downloaded = tmp_path / "downloads/nuswide/NUS_WID_Tags.zip"
    by_hand = downloaded.rename(pack(tmp_path / "raw/nuswide", {}) / downloaded.name)
    assert fingerprint(tmp_path) == before
    by_hand.write_bytes(zipped({"All_Tags.txt": b"other"}))
    assert fingerprint(tmp_path) != before


def test_studies_keep_their_fingerprints_whichever_of_them_downloads(tmp_path, server):
    archives = miniature.nuswide_2025()
    planned = {}
    for arrived in (["NUS_WID_Tags.zip"], list(archives)):
        runs = [inputs.new_run_id(tmp_path) for _ in range(2)]
        planned |= {run: fingerprint(tmp_path, run_id=run) for run in runs}
        with suppress(InputError):
            download(tmp_path, server, {name: archives[name] for name in arrived}, runs[0])
    for run, before in planned.items():
        download(tmp_path, server, {}, run)
        assert fingerprint(tmp_path, run_id=run) == before


def test_results_of_other_or_deleted_downloads_never_pass_as_current(tmp_path, server):
    seen = []
    for folder in (tmp_path / "a", tmp_path / "b", tmp_path / "a"):
        shutil.rmtree(folder, ignore_errors=True)
        run = inputs.new_run_id(folder)
        seen.append(fingerprint(folder, run_id=run))
        download(folder, server, miniature.nuswide_2025(), run)
    assert len(set(seen)) == 3


@pytest.mark.parametrize("with_id", [True, False])
def test_a_download_folder_of_the_first_release_is_used_as_it_is(tmp_path, server, with_id):
    folder = pack(tmp_path / "downloads/nuswide", miniature.nuswide_2025())
    for name, archive in {
        "tags": "NUS_WID_Tags.zip",
        "labels": "NUS-WIDE.zip",
        "concepts": "NUS-WIDE.zip",
    }.items():
        (folder / f"first-{name}.sha256").write_text(f"{file_digest(folder / archive)}\n")
        if with_id:
            (folder / f"first-{name}.id").write_text("0123456789abcdef")
    files = miniature.snapshot(tmp_path)
    before = fingerprint(tmp_path)
    download(tmp_path, server, {})
    assert fingerprint(tmp_path) == before and miniature.snapshot(tmp_path) == files and not server.requests


def test_a_later_download_of_other_content_stops_the_run_that_was_planned_for_the_first(tmp_path, server):
    archives = miniature.nuswide_2025()
    download(tmp_path, server, archives)
    before = fingerprint(tmp_path)
    (tmp_path / "downloads/nuswide/NUS_WID_Tags.zip").unlink()
    assert fingerprint(tmp_path) == before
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
    for path in input_files(tmp_path, "nuswide", "tags"):
        os.utime(path, (0, 0))
    assert fingerprint(tmp_path) == tags

    archives["Groundtruth.zip"]["AllLabels/Labels_sky.txt"] = b"1\n"
    place(folder, archives)
    assert fingerprint(tmp_path) != tags
    assert fingerprint(tmp_path, part="features") == features


def test_files_placed_by_hand_come_before_downloads(tmp_path):
    pack(tmp_path / "downloads/nuswide", miniature.nuswide())
    folder = pack(tmp_path / "raw/nuswide", {RAR: miniature.nuswide()[RAR]})
    assert input_files(tmp_path, "nuswide", "features") == [folder / RAR]


def test_some_unpacked_features_do_not_hide_the_archive(tmp_path):
    folder = pack(tmp_path / "raw/nuswide", miniature.nuswide())
    (folder / "Normalized_CH.dat").write_text("0")
    assert input_files(tmp_path, "nuswide", "features") == [folder / RAR]


def test_links_are_followed_even_in_circles(tmp_path):
    elsewhere = pack(tmp_path / "elsewhere", miniature.nuswide())
    folder = pack(tmp_path / "raw/nuswide", {})
    (folder / "shared").symlink_to(elsewhere)
    (elsewhere / "back").symlink_to(folder)
    (folder / RAR).symlink_to(tmp_path / "nowhere")
    assert input_files(tmp_path, "nuswide", "features") == [folder / "shared" / RAR]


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
    program = "import sys; from tagsvm.data.official import datasets, inputs, missing; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"h5py", "nltk", "numpy", "requests"} & set(loaded)


def test_no_reader_depends_on_the_addresses():
    program = "import sys; from tagsvm.data.official import features, readers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "tagsvm.data.official.addresses" not in loaded
