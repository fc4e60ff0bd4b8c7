import ast

import pytest

from tests.studies import ROOT

LAYERS = ["errors", "method", "data", "report", "study", "tool", "cli"]


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_a_layer_imports_only_those_before_it(layer):
    imported = set()
    for path in (ROOT / "src/tagsvm" / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{path}: the workflow follows absolute imports only"
                if node.module.startswith("tagsvm."):
                    imported.add(node.module.split(".")[1])
    assert imported
    assert imported <= set(LAYERS[: LAYERS.index(layer) + 1])
