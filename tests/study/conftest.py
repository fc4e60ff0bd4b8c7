import shutil

import pytest

from tests.studies import run_in_process, tiny_config, write_tiny


@pytest.fixture(scope="session")
def tiny_study(tmp_path_factory):
    """A folder in which the tiny study has run as far as ap.csv. Read it; do not change it."""
    folder = tmp_path_factory.mktemp("tiny study")
    write_tiny(folder)
    run_in_process(folder, tiny_config(), "ap")
    return folder


@pytest.fixture
def collection(tiny_study, tmp_path):
    """A folder with the tiny collection and no results."""
    shutil.copytree(tiny_study / "tiny", tmp_path / "tiny")
    return tmp_path
