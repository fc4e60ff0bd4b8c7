import pytest

from tests.report import reports


@pytest.fixture(scope="session")
def papers_files(tmp_path_factory):
    return reports.like_the_papers(tmp_path_factory.mktemp("papers"))
