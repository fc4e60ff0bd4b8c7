"""The methods that the settings name: built-in ones, and those of the files in `plugins`."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tagsvm.errors import InputError, suggest
from tagsvm.method.recipe.catalogue import RECIPES
from tagsvm.method.selection import SELECTIONS
from tagsvm.method.similarity import SIMILARITIES
from tagsvm.method.weights import WEIGHTINGS
from tagsvm.study.job import Source
from tagsvm.study.settings.model import BASELINES, Settings
from tagsvm.study.settings.plugin_files import Chosen, methods_in

_BUILT_IN = SIMILARITIES | SELECTIONS | WEIGHTINGS | RECIPES
_OPTION_TYPES: dict[type, Any] = {bool: bool, int: int | float, float: float, str: str}


def _untyped(value: Any) -> Any:
    """Text as the number or truth value that it spells, if any."""
    if isinstance(value, list):
        return list(map(_untyped, value))
    with suppress(TypeError, ValueError):
        return json.loads(value.lower() if value in ("True", "False") else value)
    return value


class Methods:
    """Every method of a plugin runs, beside the built-in ones that the settings choose."""

    def __init__(self, settings: Settings, source: Callable[..., Source]) -> None:
        self._settings = settings
        self.known = dict(_BUILT_IN)
        self.plugin_of: dict[str, Source] = {}
        for file in settings.plugins:
            self._add(source("plugin", file))
        self.scorers = self._named("similarity", "tag_scorer")
        self.weightings = self._named("weighting")
        self.selections = self._with_added("selections", settings.selections, self._named("selection"))
        baselines = [*settings.baselines, *(["refined"] if settings.refined else [])]
        added_recipes = [name for name in self._named("recipe") if name in self.plugin_of]
        self.recipes = self._with_added("baselines", baselines, [*BASELINES, *added_recipes])
        _check_known("relevance.similarity", [settings.relevance.similarity], self.scorers)
        _check_known("options", list(settings.options), [*self.plugin_of, *self.recipes])
        self._options = {name: self._checked_options(name) for name in settings.options}

    def _add(self, plugin: Source) -> None:
        found = methods_in(plugin.place, plugin.fingerprint)
        if not (added := [method for method in found if method not in _BUILT_IN.values()]):
            raise InputError(f'{plugin.place} holds no method. Put a line like @weighting("Mine") above one.')
        for method in added:
            if method.name in self.known:
                raise InputError(f"{plugin.place}: the name '{method.name}' is taken. Rename the function.")
            self.known[method.name] = method
            self.plugin_of[method.name] = plugin

    def _named(self, *roles: str) -> list[str]:
        return [name for name, method in self.known.items() if method.role in roles]

    def _with_added(self, setting: str, names: list[str], known: list[str]) -> list[str]:
        _check_known(setting, names, known)
        return [name for name in known if name in names or name in self.plugin_of]

    def _checked_options(self, name: str) -> dict[str, Any]:
        """Values from --config arrive as text, so each takes the type of its default."""
        defaults, given = self.known[name].options, self._settings.options[name]
        _check_known(f"options.{name}", list(given), list(defaults))
        options = {}
        for key, value in given.items():
            kind = _OPTION_TYPES.get(type(defaults[key]))
            try:
                options[key] = TypeAdapter(kind).validate_python(value) if kind else _untyped(value)
            except ValidationError as error:
                raise InputError(
                    f"options.{name}.{key}: {error.errors()[0]['msg']}, not {value!r}."
                ) from None
        return options

    def chosen(self, name: str) -> Chosen:
        """What a job needs to load the method."""
        has_section = name in ("uniform", "gaussian")
        options = getattr(self._settings, name).model_dump() if has_section else self._options.get(name, {})
        return {"name": name, "options": options, "plugin": self.plugin_of.get(name)}

    @property
    def labels(self) -> dict[str, dict[str, tuple[str, bool]]]:
        """The fields of `tagsvm.report.labels.Labels`."""
        kinds = {
            "metrics": self.scorers,
            "selections": self._named("selection"),
            "methods": self.weightings,
            "recipes": self._named("recipe"),
        }
        return {
            kind: {name: (self.known[name].label, name in self.plugin_of) for name in names}
            for kind, names in kinds.items()
        }


def _check_known(setting: str, names: list[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            choices = f" The choices are {', '.join(known)}." if known else " There are no choices."
            raise InputError(f"{setting}: '{name}' is unknown. {suggest(name, known)}{choices}")
