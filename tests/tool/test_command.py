import inspect
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from runpy import run_path

import pytest
from PIL import Image

import tagsvm
from tagsvm.cli.parser import build_parser
from tagsvm.data.flickr import harvest
from tagsvm.data.flickr.transport import Patience
from tagsvm.method.recipe.catalogue import RECIPES
from tests.flickr.conftest import flickr  # noqa: F401


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "tagsvm", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_commands_import_only_what_they_need(demo):
    assert "numpy" not in imported_by("--help")
    for_training = imported_by("train", demo, "--terms", "sun", "-o", "sun.h5")
    assert "numpy" in for_training
    assert not for_training & {"nltk", "sklearn", "scipy.stats", "pandas", "pydantic", "PIL"}


def test_a_closed_pipe_ends_quietly(demo):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "tagsvm", "rank", demo, "--terms", "sun"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.returncode == 141
    assert [line.split(b":")[0] for line in done.stderr.splitlines()] == [b"Tags that match"]


def test_an_interrupt_ends_quietly(run, demo, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("tagsvm.tool.pool.read_library", interrupt)
    assert list(vars(run("rank", demo, "--terms", "sun")).values()) == [130, "", ""]


def test_study_gets_its_arguments_untouched(run, monkeypatch):
    given = []
    monkeypatch.setattr("tagsvm.cli.study.main", lambda argv: given.extend(argv) or 7)
    assert run("study", "--demo", "-h", "--", "--terms").status == 7
    assert given == ["--demo", "-h", "--", "--terms"]


def test_the_help_states_the_true_defaults(capsys):
    with pytest.raises(SystemExit):
        build_parser().parse_args(["train", "--help"])
    text, parameters = " ".join(capsys.readouterr().out.split()), inspect.signature(tagsvm.train).parameters
    for default in [
        *filter(None, RECIPES["paper"].options.values()),
        parameters["recipe"].default,
        parameters["seed"].default,
    ]:
        assert f"default: {default}" in text


def test_editors_see_what_the_package_exports():
    stub = run_path(str(Path(tagsvm.__file__).with_suffix(".pyi")))
    assert stub["__all__"] == dir(tagsvm)
    assert all(stub[name] is getattr(tagsvm, name) for name in dir(tagsvm))
    assert not hasattr(tagsvm, "nothing")


@pytest.fixture
def service(flickr, monkeypatch):  # noqa: F811
    monkeypatch.setattr(harvest, "Patience", partial(Patience, between_calls=0))
    return flickr


def test_harvest_the_terms_alone(run, service):
    service.add(5, tags="hotdog")
    options = ["--per-word", 3, "--licences", "by", "--no-widen", "--endpoint", service.endpoint]
    done = run("harvest", "food", "--terms", "hot dog,bun", *options)
    assert (done.status, done.out) == (0, "")
    assert "3 photos added" in done.err
    assert [(query["tags"], query["license"]) for query in service.searches] == [
        ("hotdog", "4,11"),
        ("bun", "4,11"),
    ]


def test_harvest_widens_the_terms(with_lexicons, service):
    service.add(2, tags="dog")
    assert tagsvm.harvest("puppies", "puppy", endpoint=service.endpoint).total == 2
    assert service.searches[0]["tags"] == "puppy"


def test_a_missing_key_is_reported_before_any_download(run, service, mirror, monkeypatch):
    monkeypatch.delenv("FLICKR_API_KEY")
    mirror.requests.clear()
    run("harvest", "dogs", "--terms", "dog", "--endpoint", service.endpoint).refused("Set FLICKR_API_KEY")
    assert not mirror.requests


def test_slips_in_the_paths_are_told_their_fix(run, demo):
    run("search", demo, "sun.h5").refused("Give the detector's file first")
    run("rank", demo / "images.csv", "--terms", "sun").refused(f"Give a folder, such as {demo}.")
    run("rank", demo / "images.zip", "--terms", "sun").refused("name a folder that holds an images.csv")


def test_an_oversized_picture_is_named_without_pillows_warning(demo, tmp_path):
    tagsvm.train(demo, "sun", features="colour_moments").save("sun.h5")
    Image.new("1", (16_000, 16_000)).save(tmp_path / "huge.png")
    command = [sys.executable, "-m", "tagsvm", "search", "sun.h5", tmp_path]
    notes = subprocess.run(command, capture_output=True, text=True).stderr
    assert "huge.png cannot be read: it has more than" in notes
    assert "Warning" not in notes


def test_file_names_need_no_utf8_locale(run, demo, tmp_path):
    run("train", demo, "--terms", "sun", "--features", "built-in", "-o", "sun.h5")
    (tmp_path / "été").mkdir()
    Image.new("RGB", (8, 8)).save(tmp_path / "été/東京.jpg")
    command = [sys.executable, "-m", "tagsvm", "search", "sun.h5", "été", "--html", "sun.html"]
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    assert "\n東京.jpg,".encode() in subprocess.check_output(command, env=ascii_only)
