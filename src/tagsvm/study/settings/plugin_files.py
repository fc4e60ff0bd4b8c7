"""Loading the methods of a researcher's own file."""

import runpy
import traceback
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

from tagsvm.errors import InputError
from tagsvm.method.registry import Method

Chosen = dict[str, Any]
"""A method as a job is told of it: its `name`, its `options`, and the `plugin` that holds it, or None."""


@cache
def methods_in(file: str, fingerprint: str) -> list[Method]:
    """The methods that a file binds to a name. The fingerprint keeps an edited file out of the cache."""
    try:
        names = runpy.run_path(file)
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        place = f"{file}, line {lines[-1]}" if lines else file
        raise InputError(f"{place}: {type(error).__name__}: {error} (this file is in `plugins`).") from error
    return list(dict.fromkeys(value for value in names.values() if isinstance(value, Method)))


def load_method(chosen: Chosen, built_in: Mapping[str, Method]) -> Method:
    """The method, with its options set."""
    if plugin := chosen["plugin"]:
        built_in = {method.name: method for method in methods_in(plugin.place, plugin.fingerprint)}
    method = built_in[chosen["name"]]
    return replace(method, function=partial(method.function, **chosen["options"]))
