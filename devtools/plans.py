"""The plan that the real rules make, for tests and benchmarks."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

from snakemake.api import SnakemakeApi
from snakemake.settings.enums import Quietness
from snakemake.settings.types import ConfigSettings, OutputSettings, ResourceSettings

from tagsvm.errors import InputError
from tagsvm.study.plan import Plan, behind
from tagsvm.study.stages import PlannedJob

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"


def read_plan(config: dict[str, Any]) -> Plan:
    """The plan of a study in the working folder. Wrong settings raise InputError."""
    environment, search_path = dict(os.environ), list(sys.path)
    try:
        with SnakemakeApi(OutputSettings(quiet={Quietness.ALL})) as api:
            workflow = api.workflow(
                ResourceSettings(cores=1), ConfigSettings(config=config), snakefile=SNAKEFILE
            )
            return workflow._workflow.globals["plan"]
    except SystemExit as stop:
        raise InputError(str(stop)) from None
    finally:
        os.environ.clear()
        os.environ.update(environment)
        sys.path[:] = search_path


def planned_jobs(folder: Path, config: dict[str, Any], target: str = "all") -> list[PlannedJob]:
    """Every job that a target needs. Their paths are relative to the folder."""
    with contextlib.chdir(folder):
        return behind(read_plan(config).jobs_of(target))
