"""Exits with the reason if the pinned libraries cannot be installed for the Python that runs this."""

import importlib.util
import platform
import shutil
import sys
import sysconfig
from pathlib import Path


def has_wheels():
    system = platform.system()
    machine = platform.machine()
    if system == "Darwin":
        return machine == "arm64" and numbers(platform.mac_ver()[0]) >= [14]
    library, version = platform.libc_ver()
    return machine in ("x86_64", "aarch64") and library == "glibc" and numbers(version) >= [2, 28]


def numbers(version):
    return [int(number) for number in version.split(".")]


def can_compile():
    compiler = (sysconfig.get_config_var("CC") or "cc").split()[0]
    return shutil.which(compiler) and Path(sysconfig.get_path("include"), "Python.h").exists()


def fault():
    version = sys.version_info[:2]
    if not (3, 11) <= version <= (3, 14):
        return "it is Python " + platform.python_version()
    if platform.python_implementation() != "CPython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "it is not the standard build of Python"
    if not has_wheels():
        return "the libraries have no builds for " + platform.platform()
    if version == (3, 14) and not can_compile():
        return "Python 3.14 needs a C compiler and Python's headers, for one library of Snakemake"
    if not importlib.util.find_spec("ensurepip"):
        return "it cannot make a virtual environment (on Debian and Ubuntu, install python3-venv)"
    return None


if __name__ == "__main__":
    sys.exit(fault())
