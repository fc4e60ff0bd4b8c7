import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tagsvm

SCRIPT = """
from tagsvm.method.svm.probe import answer
print(answer(1), "loaded" if answer.stats.cache_hits else "compiled")
"""
PROBE = """
from tagsvm.method.svm.compiling import compiled
from tagsvm.method.svm.constant import VALUE
@compiled
def answer(x):
    return x + VALUE
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the package, with a compiled function that uses another module."""
    shutil.copytree(
        Path(tagsvm.__file__).parent, tmp_path / "tagsvm", ignore=shutil.ignore_patterns("__pycache__")
    )
    folder = tmp_path / "tagsvm/method/svm"
    (folder / "probe.py").write_text(PROBE)
    (folder / "constant.py").write_text("VALUE = 1")
    (tmp_path / "tmp").mkdir()
    (tmp_path / "file").touch()  # nothing can be written under a file, even by root
    return folder


def run(folder, **variables):
    paths = {
        name: str(folder / path) for name, path in ({"HOME": "file", "TMPDIR": "tmp"} | variables).items()
    }
    return subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=folder, env=paths, text=True).strip()


def test_an_edit_to_an_imported_module_is_compiled(package, tmp_path):
    assert [run(tmp_path), run(tmp_path)] == ["2 compiled", "2 loaded"]
    (package / "constant.py").write_text("VALUE = 41")
    assert run(tmp_path) == "42 compiled"


def test_a_read_only_install_and_home_still_compile_once(package, tmp_path):
    (package / "__pycache__").touch()
    assert [run(tmp_path), run(tmp_path)] == ["2 compiled", "2 loaded"]
    (stored,) = tmp_path.glob("tmp/*/compiled/*/*")
    stored.write_bytes(stored.read_bytes()[:100])
    assert run(tmp_path) == "2 compiled"


def test_numbas_variable_names_the_only_folder(package, tmp_path):
    assert run(tmp_path, NUMBA_CACHE_DIR="file") == "2 compiled"
    assert run(tmp_path, NUMBA_CACHE_DIR="chosen") == "2 compiled"
    assert [path.parent.name for path in tmp_path.rglob("compiled")] == ["chosen"]
