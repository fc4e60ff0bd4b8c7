"""Running small studies in tests: through Snakemake, or quickly in this process."""

import contextlib
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from snakemake.utils import update_config

from devtools.plans import planned_jobs
from tagsvm.data.generate.demo import write_demo
from tagsvm.study.run_job import run_job
from tagsvm.study.steps.entries import Entries

ROOT = Path(__file__).parents[1]
EXAMPLE_PLUGIN = ROOT / "workflow/examples/my_methods.py"


def tiny_config(**changes):
    """A study of the collection that `write_tiny` makes; mappings in `changes` are merged in."""
    config = {
        "results_dir": "results",
        "datasets": ["tiny"],
        "relevance": {"corpus": "tags", "wordnet": False},
        "selections": ["top_bottom", "uniform"],
        "controls": False,
        "collections": {
            "tiny": {"path": "tiny", "sizes": [40], "features": {"colour": "chi2", "shape": "rbf"}}
        },
    }
    update_config(config, changes)
    return config


def write_tiny(folder, **options):
    write_demo(folder / "tiny", **{"images": 400, "concepts": 3, "pictures": False} | options)


def rules_of(jobs):
    return {job.stage.rule for job in jobs}


def jobs_of(jobs, rule):
    return [job for job in jobs if job.stage.rule == rule]


def label_of(job):
    return job.name.rpartition(".")[0]


def run_in_process(folder, config, target="all"):
    """Run the target's missing jobs one by one. Returns the jobs that ran."""
    jobs, ran = planned_jobs(folder, config, target), []
    plan = jobs[0].stage.plan

    def make(job):
        if plan.is_done(job):
            return
        for parents in job.parents.values():
            for _, parent in parents:
                make(parent)
        with contextlib.redirect_stdout(io.StringIO()) as log:
            run_job(plan.run, plan.job_file(job), 1)
        (path := Path(job.fill(job.stage.log))).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(log.getvalue())
        ran.append(job)

    with contextlib.chdir(folder):
        for job in jobs:
            make(job)
    return ran


def snakemake_command(folder, config, *arguments, root=ROOT):
    """The command that runs a study in `folder`, whose study.yaml is written for it."""
    (folder / "study.yaml").write_text(yaml.safe_dump(config))
    where = ["--snakefile", root / "Snakefile", "--directory", folder, "--configfile", folder / "study.yaml"]
    return [sys.executable, "-m", "snakemake", *map(str, where), "--cores", "2", *arguments]


def snakemake(folder, config, *arguments, root=ROOT, check=True, env=None):
    """Run Snakemake; `stdout` holds both streams."""
    command = snakemake_command(folder, config, *arguments, root=root)
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=env)
    assert not check or done.returncode == 0, done.stdout[-4000:]
    return done


def read_result(folder, name="ap.csv", results="results"):
    table = pd.read_csv(folder / results / name, keep_default_na=False, na_values=[""], dtype={"flags": str})
    return table.fillna({"flags": ""})


def stored_entries(folder, config, rule):
    """What the current jobs of a rule stored, by the job's name without its digest."""
    jobs = jobs_of(planned_jobs(folder, config, "ap"), rule)
    return {label_of(job): dict(Entries(folder / job.outputs[0])) for job in jobs}


def assert_same_study(folder, other, config):
    """The same training sets, and APs within 1e-4."""
    np.testing.assert_equal(stored_entries(folder, config, "select"), stored_entries(other, config, "select"))
    pd.testing.assert_frame_equal(read_result(folder), read_result(other), rtol=0, atol=1e-4)
