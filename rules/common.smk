import os

from snakemake.settings.types import DeploymentMethod

from tagsvm.study.plan import PLAN_VARIABLE
from tagsvm.study.recovery import RUN_VARIABLE
from tagsvm.study.wiring import Wiring, current_plan, plain_errors, python_command, start_run

with plain_errors():
    PLAN = current_plan(config, workflow.configfiles, workflow.remote_exec)

jobs = Wiring(PLAN, lambda: workflow.non_local_exec)
WORK, PREPARED = jobs.plan.work_dir, jobs.plan.prepared_dir
ENVIRONMENT = Path(workflow.basedir, "envs", "environment.yaml")
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON = python_command(SOURCE, USES_CONDA) + (" -B" if workflow.remote_exec else "")
PLACE = "cluster" if workflow.remote_exec else "local"
RUN = "{PYTHON} -m tagsvm.study.run_job {PLAN:q} {log:q} {threads} {PLACE}"

# The generic profile's commands. Snakemake does not quote their paths, so they go by name.
os.environ["PATH"] += f"{os.pathsep}{Path(workflow.basedir, 'workflow/profiles/generic/bin')}"


envvars:
    PLAN_VARIABLE,
    RUN_VARIABLE,


onstart:
    with plain_errors():
        start_run(jobs.plan, workflow.non_local_exec)


wildcard_constraints:
    job=r"[^/]+\.[0-9a-f]{16}",
