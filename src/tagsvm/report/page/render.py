"""The page's HTML, with its style, script and pictures inside."""

import base64
import json
import math
from pathlib import Path
from typing import Any

import jinja2

from tagsvm.report.claims import Finding
from tagsvm.report.paper import Scope, change_notes, counterpart
from tagsvm.report.results import Results
from tagsvm.report.tables.findings import ESTIMATE_COLUMNS, estimate_cells


def standing(results: Results, scope: Scope) -> tuple[str, str]:
    """What one data set's results can say of the paper: a kind, for the style, and the words."""
    if results.origin == "generated":
        return "caution", (
            "Generated data, not real photos. Its verdicts show the workflow running and say nothing of the "
            "paper, whose numbers are not compared."
        )
    if counterpart(results.dataset, results.origin, scope):
        changes = change_notes(scope)
        words = "The paper's data, with all of its concepts. The paper's numbers stand beside the results."
        return "caution" if changes else "plain", " ".join([words, *changes])
    what = (
        "The paper's data, but not its set of concepts"
        if results.origin == "official"
        else "Not the paper's data"
    )
    return (
        "caution",
        f"{what}. The claims are tested on this data alone, and the paper's numbers get no verdict.",
    )


def embedded_figures(captions: Path) -> list[dict[str, Any]]:
    """The figures of captions.json; each that is not a gallery gets its `png`, in base 64."""
    figures = json.loads(captions.read_bytes())["figures"]
    for figure in figures:
        if not figure["gallery"]:
            content = captions.with_name(f"figure{figure['number']}.png").read_bytes()
            figure["png"] = base64.b64encode(content).decode()
    return figures


def _reach(findings: list[Finding]) -> float:
    """How far from 0 a claim's intervals go, which sets their common scale."""
    ends = [
        abs(end) for one in findings for value in one.estimates.values() for end in (value.low, value.high)
    ]
    return max((end for end in ends if not math.isnan(end)), default=1)


def render(**content: Any) -> str:
    """Every string is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        zip=zip, reach=_reach, estimate_cells=estimate_cells, ESTIMATE_COLUMNS=ESTIMATE_COLUMNS
    )
    return environment.get_template("report.html").render(content)
