"""YAML files that people write by hand."""

import re
from pathlib import Path
from typing import Any

import yaml

from tagsvm.errors import InputError


def read_mapping(path: Path, as_text: bool = False) -> dict:
    """The file's top-level mapping; empty for an empty file. With `as_text`, `no` and `007` stay text."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    try:
        loader = (yaml.BaseLoader if as_text else yaml.SafeLoader)(content)
        root = loader.get_single_node()
        _refuse_misreadings(path, root, set())
        mapping: Any = loader.construct_document(root) if root else None
    except InputError:
        raise
    except yaml.MarkedYAMLError as error:
        raise InputError(_describe_syntax_error(path, content, error)) from error
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: this is not plain UTF-8 text. Save it as UTF-8.") from error
    except ValueError as error:
        raise InputError(
            f"{path}: a value is no valid date or number ({error}). Put it in quotes."
        ) from error
    if mapping in (None, ""):
        return {}
    if not isinstance(mapping, dict):
        raise InputError(f"{path} must hold lines of the form 'key: value', with a space after the colon.")
    return mapping


def _refuse_misreadings(path: Path, node: yaml.Node | None, visited: set[int]) -> None:
    """PyYAML would silently keep the last of two equal keys, and read 010 as 8 and 1:30 as 90."""
    if node and node.tag.endswith(":int") and re.search(r"^[+-]?0\d|:", node.value):
        raise InputError(
            f"{path}, line {node.start_mark.line + 1}: YAML would read {node.value} as another number. "
            "Write a plain number, or put it in quotes."
        )
    if not isinstance(node, yaml.CollectionNode) or id(node) in visited:
        return
    visited.add(id(node))
    children = node.value
    if isinstance(node, yaml.MappingNode):
        children = [value for _, value in node.value]
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise InputError(f"{path}, line {line}: '{name}' is already on line {lines[name]}. Keep one.")
            lines[name] = line
    for child in children:
        _refuse_misreadings(path, child, visited)


def _describe_syntax_error(path: Path, content: bytes, error: yaml.MarkedYAMLError) -> str:
    place = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
    start = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
    advice = "Check the brackets and quotes, and indent with spaces."
    above, unbreakable, _ = content.partition("\N{NO-BREAK SPACE}".encode())
    if unbreakable:  # text that is copied from a web page has them, and no editor shows them
        line = above.count(b"\n") + 1
        advice += f" Type the spaces of line {line} again: one is a no-break space."
    return f"{path}{place}: this is not valid YAML: {error.problem}{start}. {advice}"
