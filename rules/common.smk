import os

from snakemake.settings.types import DeploymentMethod

from tagsvm.study.plan import PLAN_VARIABLE, STATE_DIR
from tagsvm.study.recovery import RUN_VARIABLE
from tagsvm.study.wiring import Wiring, current_plan, job_environment, plain_errors, start_run

with plain_errors():
    PLAN = current_plan(config, workflow.configfiles, workflow.remote_exec)

jobs = Wiring(PLAN, lambda: workflow.non_local_exec)
WORK, PREPARED = jobs.plan.work_dir, jobs.plan.prepared_dir
ENVIRONMENT = Path(workflow.basedir, "envs", "environment.yaml")
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
os.environ.update(job_environment(Path(workflow.basedir), USES_CONDA, workflow.remote_exec))

# What differs from run to run stays out of the commands' text, since a change to that reruns every job.
PYTHON = 'PYTHONPATH="$TAGSVM_PYTHONPATH" "$TAGSVM_PYTHON" -P'
PLAN_FILE = f'"{STATE_DIR}/${PLAN_VARIABLE}"'
RUN = f"{PYTHON} -m tagsvm.study.run_job {PLAN_FILE}" + " {log:q} {threads} $TAGSVM_PLACE"
PRUNE = f"{PYTHON} -m tagsvm.study.prune {PLAN_FILE}" + " {params.folder:q} | tee {log:q}"


envvars:
    PLAN_VARIABLE,
    RUN_VARIABLE,


onstart:
    with plain_errors():
        start_run(jobs.plan, workflow.non_local_exec)


wildcard_constraints:
    job=r"[^/]+\.[0-9a-f]{16}",
