"""Checking a merged configuration, with messages that name the file, the key and the fix."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tagsvm.data.yamlfile import read_mapping
from tagsvm.errors import InputError, suggest
from tagsvm.study.settings.model import Settings

_KEYS_WITH_NAMES = (
    r"(sweep)\.(.+)",
    r"(collections)\.(.+?)\.(sizes|terms|path|features)(?:\.(.+))?",
    r"(\w+)\.(features|sources|checksums|concepts)\.(.+)",
)


def key_path(key: str) -> list[str]:
    """The parts of a key such as svm.q_pos. A swept key or a name may itself hold dots."""
    for pattern in _KEYS_WITH_NAMES:
        if parts := re.fullmatch(pattern, key):
            return list(filter(None, parts.groups()))
    return key.split(".")


def _with_nulls(value: Any) -> Any:
    """Snakemake delivers the nested values of --config as text."""
    if isinstance(value, dict):
        return {key: _with_nulls(item) for key, item in value.items()}
    return None if value in ("null", "Null", "NULL", "~") else value


def _describe(problem: ErrorDetails) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str) and part != "[key]")
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing":
        message = "is missing. Add it."
    elif not isinstance(problem["input"], dict):
        message = f"{message}, not {problem['input']!r}."
    if problem["type"] == "literal_error":
        message += " " + suggest(str(problem["input"]), re.findall(r"'(\w+)'", problem["ctx"]["expected"]))
    return f"{key}: {message}" if key else message


def checked_settings(
    config: dict[str, Any], files: Sequence[Path] = (), origin: str = "--config"
) -> Settings:
    """The settings in `config`, which Snakemake merged from `files` and its command line."""
    for path in files:
        read_mapping(path)  # Snakemake lets a repeated key pass
    try:
        return Settings.model_validate(_with_nulls(config))
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(problem)}" for problem in error.errors())
        raise InputError(
            f"Wrong settings (from {', '.join([*map(str, files), origin])}):{problems}"
        ) from None


def refuse_repeated_options(argv: Sequence[str]) -> None:
    """Snakemake keeps only the last --config or --configfile."""
    options = [word.partition("=")[0] for word in argv]
    for spellings in (("--config", "-C"), ("--configfile", "--configfiles")):
        if sum(option in spellings for option in options) > 1:
            raise InputError(
                f"Snakemake would ignore all but the last {spellings[0]}. Give it once, with all the "
                "values after it, or use `tagsvm study`."
            )
