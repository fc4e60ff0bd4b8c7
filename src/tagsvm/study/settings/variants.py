"""Variants of the settings: a sweep's grid, and the built-in sweep over the paper's open choices."""

import json
from itertools import product
from typing import Any

from tagsvm.errors import InputError
from tagsvm.report.names import AS_SET
from tagsvm.study.settings.model import Settings
from tagsvm.study.settings.validation import checked_settings, key_path

# These change no row of ap.csv and no diagnostic.
_NOT_SWEPT = ("results_dir", "data_dir", "downloads", "sweep", "report", "controls", "refined", "baselines")


def _changed(settings: Settings, changes: dict[str, Any]) -> Settings:
    """Each value replaces what is there. No mapping is merged."""
    values = settings.model_dump(mode="json")
    for key, value in changes.items():
        *sections, name = key_path(key)
        place = values
        for section in sections:
            if place.get(section) is None:
                place[section] = {}
            if not isinstance(place := place[section], dict):
                raise InputError(f"sweep: '{key}' is no setting, since '{section}' has no parts.")
        place[name] = value
    return checked_settings(values, origin=f"sweep at {json.dumps(changes)}")


def _value_of(settings: Settings, key: str) -> Any:
    value: Any = settings.model_dump(mode="json")
    for part in key_path(key):
        value = value.get(part)
    return value


def _shown(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        return _shown(value[0])
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def sweep_points(settings: Settings) -> dict[str, Settings]:
    """The grid, by a name that lists the swept keys' values as JSON."""
    for key in settings.sweep:
        if key_path(key)[0] in (*_NOT_SWEPT, "cross_domain"):
            raise InputError(f"sweep: '{key}' changes no row of ap.csv. Sweep a setting that does.")
    points = {}
    for values in product(*settings.sweep.values()):
        point = _changed(settings, dict(zip(settings.sweep, values, strict=True)))
        points[json.dumps({key: _shown(_value_of(point, key)) for key in settings.sweep})] = point
    return points


def _open_choices(settings: Settings) -> list[tuple[str, Any]]:
    changes: list[tuple[str, Any]] = []
    # A study that does without Brown or WordNet is not made to download them.
    if settings.relevance.corpus.startswith("brown"):
        corpora = ("brown", "brown_paragraphs", "brown_sentences", "tags")
        changes += [("relevance.corpus", corpus) for corpus in corpora]
    changes.append(("relevance.wordnet", False))
    for name in ("uniform", "gaussian"):
        if name in settings.selections:
            selection = getattr(settings, name)
            changes += [(f"{name}.bins", bins) for bins in _halved_and_doubled(selection.bins)]
            changes.append((f"{name}.refill", not selection.refill))
    if "gaussian" in settings.selections:
        changes += [("gaussian.over", "probability"), ("gaussian.over", "score")]
    if "nonlinear" in settings.svm.kernels:
        changes += [("svm.width", settings.svm.width * factor) for factor in (0.5, 2)]
    diagnostics = settings.diagnostics
    changes += [
        ("diagnostics.histogram_bins", bins) for bins in _halved_and_doubled(diagnostics.histogram_bins)
    ]
    return [*changes, ("diagnostics.lambda_span", diagnostics.lambda_span**2)]


def _halved_and_doubled(bins: int) -> tuple[int, int]:
    return max(2, bins // 2), min(1000, 2 * bins)


def sensitivity_points(settings: Settings) -> dict[str, Settings]:
    """Each open choice changed alone, by a name such as `uniform.bins = 10`."""
    return {AS_SET: settings} | {
        f"{key} = {str(value).lower()}": _changed(settings, {key: value})
        for key, value in _open_choices(settings)
        if _value_of(settings, key) != value
    }
