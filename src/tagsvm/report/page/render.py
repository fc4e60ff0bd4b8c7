"""The page's HTML, with its style, script and pictures inside."""

import base64
import json
import math
from pathlib import Path
from typing import Any

import jinja2

from tagsvm.report.claims.verdicts import Verdicts
from tagsvm.report.outputs import CAPTIONS, Files
from tagsvm.report.tables.estimates import estimate_cells, estimate_columns


def embedded_figures(files: Files) -> dict[str, dict[str, Any]]:
    """The figures of captions.json by name; each that is not a gallery gets its `png`, in base 64."""
    figures = {one["name"]: one for one in json.loads(files[CAPTIONS])["figures"]} if files else {}
    for name, figure in figures.items():
        if not figure["gallery"]:
            figure["png"] = base64.b64encode(files[f"figures/{name}.png"]).decode()
    return figures


def _reach(verdicts: list[Verdicts]) -> float:
    """How far from 0 a claim's intervals go, which sets their common scale."""
    findings = [finding for one in verdicts for finding in (one.published, one.controlled) if finding]
    estimates = [estimate for finding in findings for estimate in finding.estimates.values()]
    ends = [abs(end) for estimate in estimates for end in (estimate.low, estimate.high)]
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
        zip=zip, reach=_reach, estimate_cells=estimate_cells, ESTIMATE_COLUMNS=estimate_columns()
    )
    return environment.get_template("report.html").render(content)
