import pytest

from tests.faults.runs import STUDY, finish, make_study


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    folder = make_study(tmp_path_factory.mktemp("undisturbed"))
    finish([*STUDY, "ap", "--configfile", "study.yaml"], folder)
    return folder


@pytest.fixture
def folder(tmp_path):
    return make_study(tmp_path / "my study")
