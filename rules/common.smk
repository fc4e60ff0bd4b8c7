# How to read a rule. The constant above it is its stage: the step in src/tagsvm/study/steps that it runs,
# and the settings that the step `uses`. Its inputs name the stages of earlier rules:
#
#   IMAGES.file()                        that rule's output, for this job's own wildcards
#   MODELS.each(selection="selections")  one output for each value of a setting, which may have one or none
#   ARCHIVES.file(when="uses_brown")     an input only if a setting is true
#   FEATURES_CHECKED.finished()          a rule to wait for, whose output decides nothing
#
# src/tagsvm/study/settings/job_settings.py defines the names in quotes. Outputs lie in one of three places:
#
#   prepared("{dataset}")       <data_dir>/prepared/<rule>/{dataset}.{digest}.h5, which studies share
#   intermediate("{dataset}")   <results_dir>/work/<rule>/{dataset}.{digest}.h5
#   results("ap.csv")           <results_dir>/ap.csv
#
# The digest covers the step's code and libraries, its settings and its inputs, so a file that exists is current.
# It leaves out the arguments `from_plan`, such as folders, and the code of a stage with `code_decides=False`.

from tagsvm.report import outputs
from tagsvm.report.outputs import table_files
from tagsvm.study import costs, fork_server
from tagsvm.study.start import plan_run, start_jobs

plan = plan_run(workflow, config, HERE)

ENVIRONMENT = HERE / "envs" / "environment.yaml"
# What differs from run to run stays out of the command's text, since a change to that can rerun every job.
RUN = (
    'PYTHONPATH="$TAGSVM_PYTHONPATH" "$TAGSVM_PYTHON" -P -m tagsvm.study.launch'
    " {params.job:q} {log:q} {threads} $TAGSVM_PLACE"
)
# All that training waits for goes first. Otherwise one data set's long jobs start late, and end alone.
EARLY = 1

EVERY_CELL = dict(dataset="trained", n="dataset.sizes", seed="seeds", kernel="svm.kernels")
EVERY_RECIPE = dict(dataset="trained", recipe="methods.recipes", seed="recipe_seeds")
IN_TABLE8 = dict(variant="table8_variants", dataset="cross_domain.target")

CONTENTS = plan.study.contents
_HAS = {
    "controls.csv": CONTENTS.controls,
    "feature_ap.csv": CONTENTS.features,
    "baselines.csv": CONTENTS.baselines,
}
FURTHER_RECORDS = [name for name in _HAS if _HAS[name]]


def shown(paths):
    """Put pages, tables and figures in `snakemake --report`."""
    marked = []
    for path in paths:
        if kind := {".html": "page", ".csv": "table", ".png": "figure"}.get(Path(path).suffix):
            path = report(path, category=f"{kind.title()}s", caption=f"../workflow/report/{kind}.rst")
        marked.append(path)
    return marked


def target(name, *edges, only=()):
    return plan.target(name, [*edges, SETTINGS.file()], only)


onstart:
    start_jobs(plan.run, workflow.non_local_exec)
    fork_server.start(workflow)


wildcard_constraints:
    digest="[0-9a-f]{16}",
    selection=r"\w+",
    recipe=r"\w+",
    part="tags|features|pictures",
    kernel="linear|nonlinear",
    n=r"\d+",
    seed=r"\d+",
    shard=r"\d+",
    table=r"table[4-7]|map_[^/]+_n\d+",
