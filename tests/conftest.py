import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real sample data, which is not part of the project."""
    folder = os.environ.get("TAGSVM_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("TAGSVM_TEST_DATA does not name the folder of real sample data")
    return Path(folder).resolve()
