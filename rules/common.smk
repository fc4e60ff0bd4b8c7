import os
import shlex

from snakemake.settings.types import DeploymentMethod

from tagsvm.errors import InputError
from tagsvm.study.plan import PLAN_VARIABLE
from tagsvm.study.wiring import Wiring, current_plan

try:
    PLAN = current_plan(config, workflow.configfiles, workflow.remote_exec)
except InputError as error:
    sys.exit(f"Error: {error}")

jobs = Wiring(PLAN)
WORK, PREPARED = jobs.plan.work_dir, jobs.plan.prepared_dir
ENVIRONMENT = Path(workflow.basedir, "envs", "environment.yaml")
USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
PYTHON_PATH = os.pathsep.join(filter(None, [str(SOURCE), os.environ.get("PYTHONPATH")]))
PYTHON = f"PYTHONPATH={shlex.quote(PYTHON_PATH)} {'python' if USES_CONDA else shlex.quote(sys.executable)} -P"
PLACE = "cluster" if workflow.remote_exec else "local"
RUN = "{PYTHON} -m tagsvm.study.run_job {PLAN:q} {log:q} {threads} {PLACE}"


envvars:
    PLAN_VARIABLE,


wildcard_constraints:
    job=r"[^/]+\.[0-9a-f]{16}",
