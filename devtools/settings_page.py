"""Writes the settings' schema and reference page: `python -m tagsvm.study.reference`, in a checkout."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tagsvm.data.files import write_text
from tagsvm.study.settings import Settings

_INTRODUCTION = """# Settings

`config.yaml` holds the paper's settings. A file given with `--configfile` is merged over it, and `--config`
over both: mappings merge and lists are replaced. To take a feature out of a merged mapping, set it to `null`.
Paths are relative to the working directory. A wrong value or an unknown key stops the run before any job.
`workflow/examples/` has studies to start from, and `workflow/config.schema.json` serves editors.

This page and the schema are written by `python -m tagsvm.study.reference`.

| Setting | Default | Meaning |
|---|---|---|
"""


def leaves(
    schema: dict[str, Any], node: dict[str, Any], prefix: str = ""
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each setting's dotted name and its schema."""
    for name, field in node["properties"].items():
        entry: dict[str, Any] = next(iter(field.get("patternProperties", {}).values()), {})
        if reference := field.get("$ref") or entry.get("$ref"):
            section = schema["$defs"][reference.rpartition("/")[2]]
            yield from leaves(schema, section, f"{prefix}{name}.{'NAME.' if entry else ''}")
        else:
            yield prefix + name, field


def _row(name: str, field: dict[str, Any]) -> str:
    default = f"`{json.dumps(field['default'])}`".replace('"', "") if "default" in field else "required"
    choices = ", ".join(f"`{choice}`" for choice in field.get("items", field).get("enum", []))
    meaning = field["description"] + (f" Choices: {choices}." if choices else "")
    return f"| `{name}` | {'see below' if name == 'downloads.sources' else default} | {meaning} |\n"


def reference_files() -> dict[str, str]:
    """The content of each file, by its path in the checkout."""
    schema = Settings.model_json_schema()
    page = _INTRODUCTION + "".join(_row(name, field) for name, field in leaves(schema, schema))
    page += "\n## Default download sources\n\nAn archive named in `downloads.sources` uses your list alone.\n"
    page += "\n```yaml\ndownloads:\n  sources:\n"
    for archive, addresses in Settings().downloads.sources.items():
        page += f"    {archive}:\n" + "".join(f"      - {address}\n" for address in addresses)
    return {
        "docs/settings.md": page + "```\n",
        "workflow/config.schema.json": json.dumps(schema, indent=1) + "\n",
    }


if __name__ == "__main__":
    for path, content in reference_files().items():
        write_text(Path(path), content)
