"""The kinds of value that settings have, and the ways in which people may write them."""

from os.path import expanduser
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

T = TypeVar("T")


def _listed(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _not_decimal(path: Any) -> Any:
    if isinstance(path, float):  # 2024.10 arrives as 2024.1
        raise ValueError("should be a path in quotes")
    return path


def _without_nulls(mapping: Any) -> Any:
    # Snakemake merges mappings, so null is the only way for a second file to take an entry out.
    return {k: v for k, v in mapping.items() if v is not None} if isinstance(mapping, dict) else mapping


def _or_empty(mapping: Any) -> Any:
    return _without_nulls(mapping or {})


def _dotted(mapping: Any) -> Any:
    """`{svm: {q_pos: [1, 2]}}` means `{svm.q_pos: [1, 2]}`."""
    if not isinstance(mapping := _or_empty(mapping), dict):
        return mapping
    flat: dict[str, Any] = {}
    for key, value in mapping.items():
        inner = _dotted(value) if isinstance(value, dict) else None
        flat |= {f"{key}.{name}": inner[name] for name in inner} if inner else {key: value}
    return flat


def _plain_path(path: str) -> str:
    if set(path) & set("{}"):
        raise ValueError("cannot hold braces, which Snakemake takes for wildcards")
    return path


Distinct = Annotated[
    list[T], BeforeValidator(_listed), AfterValidator(lambda items: list(dict.fromkeys(items)))
]
Count = Annotated[int, BeforeValidator(_not_boolean), Field(ge=1)]
Natural = Annotated[int, BeforeValidator(_not_boolean), Field(ge=0)]
Bins = Annotated[int, Field(ge=2, le=1000)]
Positive = Annotated[float, BeforeValidator(_not_boolean), Field(gt=0, allow_inf_nan=False)]
File = Annotated[str, AfterValidator(expanduser), BeforeValidator(_not_decimal)]
Folder = Annotated[
    str,
    Field(min_length=1),
    AfterValidator(expanduser),
    AfterValidator(_plain_path),
    BeforeValidator(_not_decimal),
]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]
Features = Annotated[dict[str, Literal["chi2", "rbf"]], BeforeValidator(_without_nulls)]
Values = Annotated[list[Any], BeforeValidator(_listed), Field(min_length=1)]
Checksum = Annotated[str, Field(pattern=r"^(sha256:[0-9a-f]{64}|md5:[0-9a-f]{32}|)$")]
Options = Annotated[dict[str, dict[str, Any]], BeforeValidator(_or_empty)]
Sweep = Annotated[dict[str, Values], BeforeValidator(_dotted)]
ByName = Annotated[dict[Name, T], BeforeValidator(_or_empty)]
