"""A method as one object: its name, its label in tables, its options and its function.

The built-in methods and those of a researcher's own file are made by the same decorators.
"""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from tagsvm.errors import InputError

Role = Literal["similarity", "tag_scorer", "selection", "weighting", "recipe"]


@dataclass(frozen=True)
class Method:
    """Calling it calls its function."""

    role: Role
    name: str
    label: str
    function: Callable[..., Any]

    def __post_init__(self) -> None:
        # The name becomes a wildcard, a setting and a cell of ap.csv.
        if not re.fullmatch(r"[a-z][a-z0-9_]*", self.name):
            raise InputError(f"'{self.name}' cannot name a method. Use lower-case letters, digits and _.")

    @property
    def options(self) -> dict[str, Any]:
        """The function's keyword-only arguments, with their defaults."""
        parameters = inspect.signature(self.function).parameters.values()
        return {one.name: one.default for one in parameters if one.kind is one.KEYWORD_ONLY}

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.function(*arguments, **options)

    def numbers(self, shape: tuple[int, ...], *arguments: Any) -> np.ndarray:
        """Call a method that must return finite numbers of this shape."""
        values = np.array(self(*arguments), np.float64, order="C")
        if values.shape != shape:
            raise InputError(f"The {self.role} '{self.name}' must return shape {shape}, not {values.shape}.")
        if not np.isfinite(values).all():
            raise InputError(f"The {self.role} '{self.name}' returned NaN or infinity. Mend its function.")
        return values


def _decorator(role: Role) -> Callable[..., Callable[[Callable[..., Any]], Method]]:
    def describe(label: str, name: str | None = None) -> Callable[[Callable[..., Any]], Method]:
        if not isinstance(label, str):
            raise InputError(f'A {role} needs a label for the tables, as in @{role}("My method").')
        return lambda function: Method(role, name or function.__name__, label, function)

    return describe


similarity = _decorator("similarity")
tag_scorer = _decorator("tag_scorer")
selection = _decorator("selection")
weighting = _decorator("weighting")
recipe = _decorator("recipe")


def by_name(*methods: Method) -> dict[str, Method]:
    """The methods, in this order."""
    return {method.name: method for method in methods}
