"""From Snakemake's `workflow` and `config` to a plan, and the environment of the jobs' commands."""

import itertools
import os
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.settings.types import DeploymentMethod

from tagsvm.data.files import write_text
from tagsvm.data.official.inputs import new_run_id
from tagsvm.errors import InputError
from tagsvm.study.digests import SOURCE_ROOT, digest
from tagsvm.study.plan import NOW, Plan, plain_errors
from tagsvm.study.run import STATE_DIR, Run
from tagsvm.study.settings.validation import checked_settings, refuse_repeated_options


@plain_errors()
def plan_run(workflow: Any, config: dict[str, Any], workflow_dir: Path) -> Plan:
    """Freeze the settings. On a cluster's node, find those that the job was submitted with."""
    # A workflow may import this one several times, and reads them in the same order on each node.
    variable = next(name for k in itertools.count() if (name := f"TAGSVM_RUN_{k}") not in workflow.envvars)
    if workflow.remote_exec:
        run = Run.load(STATE_DIR / os.environ[variable])
        run.refuse_if_superseded()
    else:
        run = _new_run(workflow, config)
        os.environ[variable] = run.file.name
    workflow.register_envvars(variable)
    in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    os.environ.update(_job_environment(workflow_dir, in_conda, workflow.remote_exec))
    plan = Plan(run, workflow_dir, workflow)
    for notice in plan.study.notices:
        print(notice, file=sys.stderr)
    return plan


def _new_run(workflow: Any, config: dict[str, Any]) -> Run:
    if workflow.modifier.modify_path("results", "output") != "results":
        raise InputError("A module's `prefix` is not supported. Set results_dir and data_dir in its config.")
    is_module = not workflow.modifier.is_main_snakefile()
    settings = checked_settings(config, [] if is_module else workflow.configfiles)
    if Path(sys.argv[0]).parts[-2:] in (("bin", "snakemake"), ("snakemake", "__main__.py")):
        refuse_repeated_options(sys.argv)
    run = Run(settings.model_dump(mode="json"), time.time_ns(), new_run_id(Path(settings.data_dir)))
    write_text(NOW, str(run.started), durable=False)
    return run


@plain_errors()
def start_jobs(run: Run, on_cluster: bool) -> None:
    """Call before the first job starts."""
    # Snakemake puts this path into job scripts without quotes.
    if on_cluster and shlex.quote(sys.executable) != sys.executable:
        raise InputError(
            f"Snakemake cannot start '{sys.executable}' on a cluster. "
            "Install tagsvm in an environment whose path has no spaces or special characters."
        )
    run.claim()


def _job_environment(workflow_dir: Path, in_conda: bool, on_cluster_node: bool) -> dict[str, str]:
    """The variables that the rules' command reads, so that jobs run the code that planned them."""
    source = workflow_dir / "src"
    if in_conda and not source.is_dir():
        # The installed package alone: the libraries beside it would hide conda's.
        source = STATE_DIR.absolute() / f"code-{digest(str(SOURCE_ROOT))}"
        source.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            (source / "tagsvm").symlink_to(SOURCE_ROOT / "tagsvm")
    inherited = None if in_conda else os.environ.get("PYTHONPATH")
    return {
        "TAGSVM_PYTHON": "python" if in_conda else sys.executable,
        "TAGSVM_PYTHONPATH": os.pathsep.join(filter(None, [str(source), inherited])),
        "TAGSVM_PLACE": "cluster" if on_cluster_node else "local",
        # Snakemake does not quote the paths of the generic profile's commands, so they go by name.
        "PATH": os.pathsep.join([*os.get_exec_path(), str(workflow_dir / "workflow/profiles/generic/bin")]),
        **({"PYTHONDONTWRITEBYTECODE": "1"} if on_cluster_node else {}),
    }
