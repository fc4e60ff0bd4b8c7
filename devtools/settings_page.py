"""Writes the settings' schema and reference page: `python -m devtools.settings_page`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tagsvm.data.files import write_text
from tagsvm.study.settings.model import Settings

_INTRODUCTION = """# Settings

`config.yaml` holds the paper's settings. A file given with `--configfile` is merged over it, and `--config`
over both. Mappings merge and lists are replaced, so set a feature to `null` to take it out. Paths are
relative to the working directory. A wrong value or an unknown key stops the run before any job.

```sh
tagsvm study --configfile my.yaml --config svm.q_pos=2 "seeds=[0, 1, 2]"
```

Plain `snakemake` takes no dots in a key, so write `"svm={q_pos: 2}"` there. `workflow/examples/` has
studies to start from, and `workflow/config.schema.json` serves editors.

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
    names = field.get("examples") or field.get("items", field).get("enum", [])
    choices = ", ".join(f"`{choice}`" for choice in names)
    meaning = field["description"] + (f" Choices: {choices}." if choices else "")
    return f"| `{name}` | {default} | {meaning} |\n"


def reference_files() -> dict[str, str]:
    """The content of each file, by its path in the checkout."""
    schema = Settings.model_json_schema()
    return {
        "docs/settings.md": _INTRODUCTION + "".join(_row(*leaf) for leaf in leaves(schema, schema)),
        "workflow/config.schema.json": json.dumps(schema, indent=1) + "\n",
    }


if __name__ == "__main__":
    for path, content in reference_files().items():
        write_text(Path(path), content)
