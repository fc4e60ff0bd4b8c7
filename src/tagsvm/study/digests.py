"""Digests of settings, code and input files: what decides whether a result is still current."""

import ast
import hashlib
import json
import time
from functools import cache
from pathlib import Path
from typing import Any

from tagsvm.data.files import write_text
from tagsvm.data.fingerprints import file_digest

SOURCE_ROOT = Path(__file__).parents[2]


def digest(*parts: Any) -> str:
    """A short digest of JSON values. The order of a mapping counts."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _module_file(module: str) -> Path:
    return SOURCE_ROOT / f"{module.replace('.', '/')}.py"


@cache
def _used_by(source: Path) -> frozenset[Path]:
    """The tagsvm modules that a module imports, and the package files that it names."""
    beside = {path.name: path for path in source.parent.glob("[!_]*") if path.suffix != ".py"}
    used: set[Path] = set()
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module:
            used.update(
                map(_module_file, [node.module, *(f"{node.module}.{name.name}" for name in node.names)])
            )
        elif isinstance(node, ast.Import):
            used.update(_module_file(name.name) for name in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value in beside:
            named = beside[node.value]
            if not (named / "__init__.py").exists():
                used.update([named, *named.rglob("*")])
    return frozenset(path for path in used if path.is_relative_to(SOURCE_ROOT / "tagsvm") and path.is_file())


@cache
def code_files(module: str) -> tuple[Path, ...]:
    """Every file of the package that running a module depends on."""
    found, waiting = set(), [_module_file(module)]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _used_by(path) if path.suffix == ".py" else []
    return tuple(sorted(found))


@cache
def code_digest(files: tuple[str, ...]) -> str:
    """The digest of package files, named from the source root. Their dates do not count."""
    return digest({name: file_digest(SOURCE_ROOT / name) for name in files if (SOURCE_ROOT / name).exists()})


class FileDigests:
    """The sha256 of input files, remembered so that a dry run need not read gigabytes."""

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
        settled = time.time() - status.st_ctime > 2
        content = file_digest(path)
        if settled:
            self._known[key], self._changed = [signature, content], True
        return content

    def save(self) -> None:
        """Keep what was learnt for the next run."""
        if self._changed:
            write_text(self._store, json.dumps(self._known))
