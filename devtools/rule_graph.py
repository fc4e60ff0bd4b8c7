"""Lays out the rule graph for Figure 6 and the README: `python -m devtools.rule_graph`. Needs Graphviz."""

import json
import re
import subprocess
import sys
import tempfile
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from tagsvm.report.figures.canvas import WIDTH, style
from tagsvm.report.figures.rule_graph import FONT_SIZE, LAYOUT, rule_graph

ROOT = Path(__file__).parents[1]
IMAGE = ROOT / "docs/images/rules.png"
# A study that needs every rule of the target `all`.
SETTINGS = {
    "datasets": ["nuswide", "mirflickr25k"],
    "refined": True,
    "cross_domain": {
        "target": "mirflickr25k",
        "source": "nuswide",
        "features": ["siglip2"],
        "concepts": {"dog": "dog"},
    },
}

Arrows = set[tuple[str, str]]


def workflow_arrows() -> Arrows:
    """From each rule to those that read its output, by `snakemake --rulegraph`. Nothing runs."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "settings.json").write_text(json.dumps(SETTINGS))
        options = ["--rulegraph", "--snakefile", str(ROOT / "Snakefile"), "--configfile", "settings.json"]
        dot = subprocess.check_output([sys.executable, "-m", "snakemake", *options], cwd=folder, text=True)
    rules = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    return {(rules[tail], rules[head]) for tail, head in re.findall(r"(\d+) -> (\d+)", dot)}


def direct(arrows: Arrows) -> Arrows:
    """The arrows that no longer path implies."""
    needs = {
        rule: {tail for tail, head in arrows if head == rule != tail} for pair in arrows for rule in pair
    }
    behind: dict[str, set[str]] = {}
    kept = set()
    for rule in TopologicalSorter(needs).static_order():
        further = {one for need in needs[rule] for one in behind[need]}
        kept |= {(need, rule) for need in needs[rule] - further}
        behind[rule] = further | needs[rule]
    return kept


def _arrow(edge: dict[str, Any], rules: list[str]) -> dict[str, Any]:
    [curve] = (step["points"] for step in edge["_draw_"] if "points" in step)
    [head] = (step["points"] for step in edge["_hdraw_"] if "points" in step)
    return {"from": rules[edge["tail"]], "to": rules[edge["head"]], "curve": curve, "head": head}


def lay_out(arrows: Arrows) -> dict[str, Any]:
    """The layout that `rule_graph` draws."""
    source = f"""digraph {{
        ranksep=0.24; nodesep=0.08;
        node [shape=box, fontname="DejaVu Sans", fontsize={FONT_SIZE}, width=0, height=0.24, margin="0.05,0"];
        edge [arrowsize=0.45];
        {" ".join(f'"{tail}" -> "{head}";' for tail, head in sorted(arrows))}
    }}"""
    graph = json.loads(subprocess.check_output(["dot", "-Tjson"], input=source, text=True))
    size = [float(length) for length in graph["bb"].split(",")[2:]]
    if size[0] > 72 * WIDTH:
        sys.exit(f"The graph is {size[0]:.0f} points wide, and a figure has {72 * WIDTH:.0f}.")
    boxes = {
        node["name"]: [
            *map(float, node["pos"].split(",")),
            *(round(72 * float(node[side]), 1) for side in ("width", "height")),
        ]
        for node in graph["objects"]
    }
    return {"size": size, "boxes": boxes, "arrows": [_arrow(edge, list(boxes)) for edge in graph["edges"]]}


if __name__ == "__main__":
    LAYOUT.write_text(json.dumps(lay_out(direct(workflow_arrows()))) + "\n")
    with style():
        rule_graph().figure.savefig(IMAGE)
