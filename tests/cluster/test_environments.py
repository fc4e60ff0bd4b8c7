"""The files that `make pins` writes agree with each other and with pyproject.toml."""

import tomllib

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.studies import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def pins(name):
    lines = (ROOT / "envs" / name).read_text().splitlines()
    return [pin for line in lines for pin in (pins(line[3:]) if line.startswith("-r ") else [line])]


@pytest.mark.parametrize("group", ["run", "dev", "bench"])
def test_every_dependency_has_an_exact_pin_that_suits_it(group):
    versions = {}
    for pin in map(Requirement, pins(f"requirements-{group}.txt")):
        (exact,) = pin.specifier
        assert exact.operator == "=="
        versions.setdefault(pin.name, []).append(exact.version)
    wanted = PROJECT["project"]["dependencies"] + PROJECT["project"]["optional-dependencies"]["cluster"]
    for need in map(Requirement, wanted + PROJECT["dependency-groups"].get(group, [])):
        pinned = versions.get(canonicalize_name(need.name))
        assert pinned and all(map(need.specifier.contains, pinned)), f"{need}: run `make pins`"


def test_the_conda_environment_has_the_same_pins():
    environment = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())
    assert environment["dependencies"][-1] == {"pip": pins("requirements-run.txt")}, "run `make pins`"
