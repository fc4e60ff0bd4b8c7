"""Concept detectors from noisily tagged photos. docs/own-photos.md is the manual.

Each name is imported when it is first used, since every job and command imports this package.
`__init__.pyi` gives the names to editors and type checkers.
"""

from importlib import import_module

_MODULES = {
    "Detector": "tool.detector",
    "FuzzySVC": "method.svm.estimator",
    "InputError": "errors",
    "audit": "tool.keywording",
    "export": "tool.exporting",
    "harvest": "tool.harvesting",
    "keywords": "tool.keywording",
    "rank": "tool.ranking",
    "search": "tool.searching",
    "tag": "tool.tagging",
    "train": "tool.training",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'tagsvm' has no attribute '{name}'")
    return getattr(import_module(f"tagsvm.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
