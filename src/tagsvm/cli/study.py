"""`tagsvm study`: Snakemake on the packaged workflow, within the machine's cores and memory."""

import contextlib
import os
from argparse import Namespace
from itertools import pairwise
from pathlib import Path

import psutil
from snakemake.cli import args_to_api, get_profile_dir, parse_args

from tagsvm.data.yamlfile import read_mapping
from tagsvm.study import recovery
from tagsvm.study.plan import PLAN_VARIABLE, STATE_DIR, Plan

USAGE = """usage: tagsvm study [--demo] [TARGET ...] [--configfile FILE] [Snakemake's options]

Runs the paper's study, or the one that FILE describes, in the current folder.

  --demo      generate a small collection in data/demo and study that, with no download
  TARGET      tags, table1 ... table8, download, prepare, sensitivity, prune, ... (default: all)
  --dry-run   list the jobs and run none
  --verbose   show each job's files as it starts
  --profile   slurm, generic or a folder of your own: send the jobs to a cluster

`snakemake --help` lists the other options."""

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at the top.
WORKFLOW = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parents[1]


def _local_defaults(given: Namespace) -> list[str]:
    if given.executor not in (None, "local", "dryrun"):
        return []
    cores = [] if given.cores or given.jobs else ["--cores", "all"]
    memory = [] if given.resources else ["--resources", f"mem_mb={psutil.virtual_memory().available >> 20}"]
    # Each job's list of files would bury the progress; a dry run is there to show them.
    brief = [] if given.dryrun or given.verbose or given.quiet is not None else ["--quiet", "rules"]
    return [*cores, *memory, *brief]


def _with_packaged_profiles(argv: list[str]) -> list[str]:
    """`slurm` and `workflow/profiles/slurm` name the packaged profile, unless the user has one so named."""
    words = [
        part for word in argv for part in (word.split("=", 1) if word.startswith("--profile=") else [word])
    ]
    for place, (option, name) in enumerate(pairwise(words), 1):
        if option == "--profile" and not get_profile_dir(name):
            packaged = WORKFLOW / "workflow/profiles" / name.removeprefix("workflow/profiles/")
            words[place] = str(packaged) if packaged.is_dir() else name
    return words


def _print_outcome(targets: set[str]) -> None:
    plan = Plan.load(STATE_DIR / os.environ[PLAN_VARIABLE])
    results = Path(plan.work_dir).parent.absolute()
    if "report" in targets or "all" in targets:
        # Options such as --unlock or --until succeed without making the results.
        if all(map(os.path.exists, plan.targets["all"])):
            print(f"\n{(results / 'summary.txt').read_text(encoding='utf-8').rstrip()}\n")
            print(f"The results are in {results}. Start with report.html.")
    elif any(job.stamp for name in targets for job in plan.makers(plan.targets.get(name, []))):
        print(f"\nThe results are in {results}.")


def main(argv: list[str]) -> int:
    if {"-h", "--help"} & set(argv):
        print(USAGE)
        return 0
    arguments = ["--snakefile", str(WORKFLOW / "Snakefile"), "--rerun-incomplete"]
    arguments += [argument for argument in _with_packaged_profiles(argv) if argument != "--demo"]
    _, given = parse_args(arguments)
    folder = Path(given.directory or ".")
    for path in (WORKFLOW / "config.yaml", *(given.configfile or ())):
        read_mapping(Path(path))  # Snakemake would not name the line of a syntax error
    if "--demo" in argv:
        from tagsvm.data.generate.demo import write_demo

        write_demo(folder / "data" / "demo")
        arguments += [
            "--configfile",
            str(WORKFLOW / "workflow/examples/demo.yaml"),
            *map(str, given.configfile or ()),
        ]
    parser, options = parse_args(arguments + _local_defaults(given))
    try:
        if not args_to_api(options, parser):
            return 1
    finally:
        recovery.release()
    # These options make no results, and most write to standard output, which must hold nothing else.
    views = (
        given.dryrun,
        given.dag,
        given.rulegraph,
        given.filegraph,
        given.d3dag,
        given.summary,
        given.report,
    )
    if not any(views) and PLAN_VARIABLE in os.environ:
        with contextlib.chdir(folder):
            _print_outcome(set(given.targets or ["all"]))
    return 0
