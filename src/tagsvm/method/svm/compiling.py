"""The decorators that compile a function with Numba, and the cache of what they compile.

Numba's own cache fails where it can write nowhere, misses edits to the modules that a function imports, and
loads the whole compiler before it reads a file. A compiled function may use its own package and this one.
"""

import hashlib
import inspect
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import caching, compiler, serialize
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parent
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_REORDER = {"reassoc", "contract", "nsz"}
njit: Callable[..., Any] = numba.njit  # its annotations lack some of the options


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


@cache
def _source_digest(folder: Path) -> str:
    return _digest(
        *(path.read_bytes() for path in sorted({*folder.glob("[!.]*.py"), *_PACKAGE.glob("[!.]*.py")}))
    )


def _cache_folders() -> Iterator[Path]:
    """Where compiled code may be, in the order of preference."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
        return
    yield _PACKAGE / "__pycache__"
    import platformdirs

    with suppress(RuntimeError):  # a container's user may have no home
        yield Path(os.environ.get("TAGSVM_CACHE") or platformdirs.user_cache_dir("tagsvm")).expanduser()
    with suppress(OSError):
        private = Path(tempfile.gettempdir(), f"tagsvm-{os.getuid()}")
        private.mkdir(0o700, exist_ok=True)
        if private.lstat().st_uid == os.getuid():  # code that another user put there must not run
            yield private


class _Cache(caching.NullCache):
    """One file for each signature and processor, in a folder that is named after the source."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = f"{function.__module__}.{function.__qualname__}"
        # Read now: after a later edit, the files would no longer be what this process compiles.
        self.source = _source_digest(Path(inspect.getfile(function)).parent)

    def _paths(self, signature: Any, context: Any) -> Iterator[Path]:
        variant = _digest(str(signature), context.codegen().magic_tuple(), numba.__version__, sys.version)
        return (folder / "compiled" / self.source / f"{self.name}.{variant}" for folder in _cache_folders())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for path in self._paths(sig, target_context):
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                stored = pickle.loads(path.read_bytes())
                rtsys.initialize(target_context)
                return compiler.CompileResult._rebuild(target_context, *stored)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses, which mean nothing to another process
            return
        for path in self._paths(sig, cres.target_context):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                    draft = Path(folder, path.name)
                    draft.write_bytes(serialize.dumps(cres._reduce()))
                    draft.replace(path)
                return


def as_floats(x: np.ndarray) -> np.ndarray:
    """Numbers in one of the two forms that loops are compiled for, copied only if need be."""
    return np.require(x, np.float32 if x.dtype == np.float32 else np.float64, ["C", "W", "E"])


def _cached(**options: Any) -> Callable[..., Any]:
    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(**_OPTIONS, **options)(function)
        dispatcher._cache = _Cache(function)
        return dispatcher

    return decorate


compiled = _cached()
# Sums may be reordered so that they vectorise; the order is still the same in every run.
compiled_sums = _cached(fastmath=_REORDER)
# For functions that only compiled code calls.
inlined = njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
inlined_sums = njit(forceinline=True, no_cpython_wrapper=True, fastmath=_REORDER, **_OPTIONS)
