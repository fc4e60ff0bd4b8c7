"""The settings as they are written beside the results, and how they differ from the paper's."""

from collections.abc import Iterator
from typing import Any

from tagsvm.data.files import relative, without_place
from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.study.settings.model import Settings

PAPER = Settings.model_validate({})
_PATHS = ("results_dir", "data_dir", "corpus_file", "terms", "path", "models", "feature_file", "plugins")


def _with_paths(value: Any, rewrite: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {
            _with_paths(name, rewrite): _with_paths(item, rewrite, str(name).rpartition(".")[2])
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_with_paths(item, rewrite, key) for item in value]
    if isinstance(value, str) and value.startswith("hf:/"):
        return f"hf:{rewrite(value.removeprefix('hf:'))}"
    return rewrite(value) if isinstance(value, str) and key in _PATHS else value


def repeatable(settings: Settings) -> dict[str, Any]:
    """All that can change a result, as a file for --configfile."""
    values = settings.model_dump(mode="json", exclude={"downloads"})
    values["downloads"] = {"checksums": settings.downloads.checksums}
    for name in OFFICIAL:  # the file is merged over config.yaml, where only null takes a feature out
        values[name]["features"] = (
            dict.fromkeys(PAPER.dataset(name).features or ()) | values[name]["features"]
        )
    return _with_paths(values, relative)


def for_readers(settings: Settings) -> dict[str, Any]:
    """The settings that the report shows: those that are in use."""
    wanted = settings.cross_domain
    used = {*settings.datasets, wanted.source}
    unused = {"downloads", "results_dir", "data_dir", *(set(OFFICIAL) - used)}
    values = settings.model_dump(
        mode="json", exclude=unused | (set() if wanted.enabled else {"cross_domain"})
    )
    values["collections"] = {name: one for name, one in values["collections"].items() if name in used}
    return _with_paths(values, without_place)


def differences(settings: Settings, *sections: str) -> Iterator[str]:
    """The settings of these sections that are not the paper's."""
    for section in sections:
        for key, value in getattr(settings, section):
            # Fewer kernels leave rows out, and change none.
            if key != "kernels" and value != getattr(getattr(PAPER, section), key):
                shown = str(value).lower() if isinstance(value, bool) else value
                yield f"{section}.{key} = {_with_paths(shown, without_place, key)}"
