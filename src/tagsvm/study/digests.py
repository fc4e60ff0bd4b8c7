"""Digests of settings, code, libraries and input files: what decides whether a result is still current."""

import hashlib
import json
import re
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import tagsvm
from tagsvm.data.files import write_text
from tagsvm.data.fingerprints import file_digest

SOURCE_ROOT = Path(__file__).parents[2]
# Parsing every module would take a fifth of a dry run.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*\)|[\w., ]+)", re.MULTILINE)
_DISTRIBUTIONS = {
    "PIL": "pillow",
    "sklearn": "scikit-learn",
    "Stemmer": "PyStemmer",
    "unrar": "unrar2-cffi",
    "yaml": "PyYAML",
}
_distributions_by_module = cache(metadata.packages_distributions)


def digest(*parts: Any, default: Callable[[Any], Any] | None = None) -> str:
    """A short digest of JSON values. The order of a mapping counts."""
    return hashlib.sha256(json.dumps(parts, default=default).encode()).hexdigest()[:16]


def _module_file(module: str) -> Path:
    return SOURCE_ROOT / f"{module.replace('.', '/')}.py"


def step_file(step: str) -> Path:
    """The file of a step that is named `module:function`."""
    return _module_file(f"tagsvm.study.steps.{step.partition(':')[0]}")


@cache
def _imports(source: Path) -> list[str]:
    """The names that a file imports, in full. Not all are modules."""
    names = []
    for package, members in _IMPORT.findall(source.read_text("utf-8", "replace")):
        for member in re.findall(r"([\w.]+)(?: as \w+)?", members):
            lazy = tagsvm._MODULES.get(member) if package == "tagsvm" else None
            names.append(f"{package}.{lazy or member}".lstrip("."))
        names.append(package)
    return names


@cache
def _used_by(source: Path) -> list[Path]:
    """The tagsvm modules that a file imports, and the package's data files that it names."""
    used = [_module_file(name) for name in _imports(source) if name.startswith("tagsvm.")]
    if source.is_relative_to(SOURCE_ROOT / "tagsvm"):
        text = source.read_text("utf-8")
        for path in source.parent.glob("[!_]*"):
            if f'"{path.name}"' in text and not (path / "__init__.py").exists():
                used += [path, *path.rglob("*")]
    return [path for path in used if path.is_file()]


def code_files(source: Path) -> list[Path]:
    """A Python file, and every file of the package that running it depends on."""
    found = [source]
    for path in found:
        if path.suffix == ".py":
            found += sorted(set(_used_by(path)).difference(found))
    return found


@cache
def library_version(module: str) -> str | None:
    """None for what is not installed."""
    for found in metadata.distributions(name=_DISTRIBUTIONS.get(module, module)):
        return found.version
    # Searching every distribution for the module takes long, so it comes last.
    names = _distributions_by_module().get(module, []) if find_spec(module) else []
    return " ".join(map(metadata.version, names)) or None


def libraries(source: Path) -> dict[str, str]:
    """The versions of the libraries that the `code_files` import."""
    modules = [path for path in code_files(source) if path.suffix == ".py"]
    names = {name.partition(".")[0] for path in modules for name in _imports(path)}
    names -= {*sys.stdlib_module_names, "tagsvm", ""}
    return {name: version for name in sorted(names) if (version := library_version(name))}


def code_digest(source: Path, content: Callable[[Path], str] = file_digest) -> str:
    """The digest of the `code_files` and their libraries' versions. Dates and places do not count."""
    return digest([content(path) for path in code_files(source)], libraries(source))


class FileDigests:
    """The SHA-256 of files, remembered in a store so that a dry run need not read gigabytes."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._known: dict[str, list] = json.loads(store.read_bytes()) if store.exists() else {}
        self._changed = False

    def __call__(self, path: Path) -> str:
        status = path.stat()
        # The change time cannot be set back, so a file replaced by an older one is noticed.
        signature = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        key = str(path.absolute())
        if key in self._known and self._known[key][0] == signature:
            return self._known[key][1]
        # A file written just now could change again within the same tick of a coarse clock.
        is_old = time.time() - status.st_ctime > 2
        content = file_digest(path)
        if is_old:
            self._known[key] = [signature, content]
            self._changed = True
        return content

    def save(self) -> None:
        """Keep what was learnt for the next run."""
        if self._changed:
            write_text(self._store, json.dumps(self._known))
            self._changed = False
