"""`make` finds a Python that the pins can be installed for, or says at once which to get."""

import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ENVS = Path(__file__).parents[1] / "envs"


@pytest.mark.parametrize(
    ("version", "system", "machine", "release", "has_compiler", "fault"),
    [
        (11, "Linux", "x86_64", "2.28", False, None),
        (13, "Linux", "aarch64", "2.41", False, None),
        (13, "Darwin", "arm64", "26.0.1", False, None),
        (14, "Linux", "x86_64", "2.41", False, "needs a C compiler"),
        (10, "Linux", "x86_64", "2.41", True, "it is Python"),
        (15, "Linux", "x86_64", "2.41", True, "it is Python"),
        (12, "Linux", "x86_64", "2.17", True, "no builds"),
        (12, "Darwin", "x86_64", "15.1", True, "no builds"),
        (12, "Darwin", "arm64", "13.6", True, "no builds"),
    ],
)
def test_what_is_supported(monkeypatch, version, system, machine, release, has_compiler, fault):
    check = runpy.run_path(str(ENVS / "check_python.py"))["fault"]
    answers = {"system": system, "machine": machine, "mac_ver": [release], "libc_ver": ["glibc", release]}
    with monkeypatch.context() as patch:
        for name, answer in (answers | {"platform": system}).items():
            patch.setattr(platform, name, lambda answer=answer: answer)
        patch.setattr(shutil, "which", lambda _: has_compiler)
        patch.setattr(sys, "version_info", (3, version, 0))
        found = check()
    assert found is None if fault is None else fault in found


@pytest.fixture
def make_venv(tmp_path):
    """Runs the script among stand-ins for Pythons, each with the fault that its check reports."""

    def make_venv(faults, *named):
        for name, fault in faults.items():
            check = f"echo '{fault}'; exit 1" if fault else ":"
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f'#!/bin/sh\nif [ "$1" = -m ]; then echo "{path.name} $*"; else {check}; fi\n')
            path.chmod(0o755)
        for tool in ("cat", "dirname", "head"):
            (tmp_path / tool).symlink_to(shutil.which(tool))
        command = ["/bin/sh", ENVS / "make-venv.sh", *named]
        environment = {"PATH": tmp_path, "HOME": tmp_path}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    return make_venv


def test_an_unsupported_default_gives_way_to_another_python(make_venv):
    done = make_venv({"python3": "it is Python 3.15.0", "python3.12": ""})
    assert (done.returncode, done.stdout) == (0, "python3.12 -m venv .venv\n")


def test_a_python_that_is_named_is_the_only_one_tried(make_venv):
    done = make_venv({"python3": "", "mine": "it is Python 3.15.0"}, "mine")
    assert done.returncode == 1 and not done.stdout
    assert "mine: it is Python 3.15.0" in done.stderr and "Get Python 3.13" in done.stderr


def test_an_environment_of_an_unsupported_python_is_named(make_venv):
    done = make_venv({".venv/bin/python": "it is Python 3.15.0", "python3": ""})
    assert done.returncode == 1 and "Remove .venv" in done.stderr
