"""Checking a merged configuration, with messages that name the file, the key and the fix."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tagsvm.data.yamlfile import read_mapping
from tagsvm.errors import InputError, suggest
from tagsvm.study.settings import Settings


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


def checked_settings(config: dict[str, Any], files: Sequence[Path] = ()) -> Settings:
    """The settings in `config`, which Snakemake merged from `files` and its command line."""
    for path in files:
        read_mapping(path)  # Snakemake lets a repeated key pass
    try:
        return Settings.model_validate(config)
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(problem)}" for problem in error.errors())
        place = ", ".join([*map(str, files), "--config"])
        raise InputError(f"Wrong settings (from {place}):{problems}") from None
