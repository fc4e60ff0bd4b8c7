"""`tagsvm study`: Snakemake on the packaged workflow, within the machine's cores and memory."""

import json
import os
import re
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from functools import reduce
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil
import yaml
from snakemake.cli import args_to_api, get_profile_dir, parse_args
from snakemake.utils import update_config

from tagsvm.data.official.datasets import OFFICIAL
from tagsvm.data.yamlfile import read_mapping
from tagsvm.errors import InputError
from tagsvm.study import refusals, run
from tagsvm.study.settings.model import Settings
from tagsvm.study.settings.validation import checked_settings, key_path

USAGE = """usage: tagsvm study [--demo] [TARGET ...] [--configfile FILE] [Snakemake's options]

Runs the paper's study, or the one that FILE describes, in the current folder.

  --demo      generate a small collection in data/demo and study that, with no download
  TARGET      tags, table1 ... table8, download, prepare, sweep, sensitivity, prune, ... (default: all)
  --config    change settings, as in --config svm.q_pos=2 seeds=[0,1]
  --dry-run   list the jobs and run none
  --verbose   show each job's files as it starts
  --profile   slurm, generic or a folder of your own: send the jobs to a cluster

The exit status is 3 if an archive could not be had, and the results are therefore incomplete.
`snakemake --help` lists the other options."""

INCOMPLETE = 3
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package; a checkout has it at the top.
WORKFLOW = _PACKAGE / "_workflow" if (_PACKAGE / "_workflow").is_dir() else _PACKAGE.parents[1]
# These options run no job, and most write to standard output, which must hold nothing else.
_VIEWS = (
    *("dryrun", "dag", "rulegraph", "filegraph", "d3dag", "summary", "detailed_summary", "report", "lint"),
    *("list_rules", "list_target_rules", "unlock", "delete_all_output", "touch", "conda_create_envs_only"),
)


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


def _split_off_settings(argv: list[str]) -> tuple[Namespace, list[str]]:
    """Snakemake would keep only the last of each of these options."""
    parser = ArgumentParser(prog="tagsvm study", add_help=False, allow_abbrev=False)
    parser.add_argument("--demo", action="store_true")
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    own, others = parser.parse_known_args([word for word in argv if word != "--"])
    if own.demo:
        own.configfile.insert(0, str(WORKFLOW / "workflow/examples/demo.yaml"))
    # A target after `--` has just been read as a setting or a file, if it came after one.
    for target in argv[argv.index("--") + 1 :] if "--" in argv else ():
        next(words for words in (own.config, own.configfile, others) if target in words).remove(target)
        others.insert(0, target)
    return own, others


def _overrides(entries: list[str]) -> dict[str, Any]:
    """From `svm.q_pos=2` to `{"svm": {"q_pos": "2"}}`. The settings' model converts the text."""
    merged: dict[str, Any] = {}
    for entry in entries:
        key, equals, text = entry.partition("=")
        if not (key and equals):
            raise InputError(f"--config {entry}: write KEY=VALUE, as in svm.q_pos=2, and put targets first.")
        try:
            value = yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError:
            raise InputError(f"--config {entry}: the value is not valid YAML. Check its brackets.") from None
        update_config(merged, reduce(lambda inner, part: {part: inner}, reversed(key_path(key)), value))
    return merged


def _as_options(files: list[str], overrides: dict[str, Any]) -> list[str]:
    entries = [f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in overrides.items()]
    return [*(["--configfile", *files] if files else []), *(["--config", *entries] if entries else [])]


def _merged_settings(files: list[str], overrides: dict[str, Any]) -> Settings:
    """Checked here too, since Snakemake names neither the line of a syntax error nor a wrong key."""
    config: dict[str, Any] = {}
    for path in (WORKFLOW / "config.yaml", *map(Path, files)):
        update_config(config, read_mapping(path))
    update_config(config, overrides)
    return checked_settings(config, origin=", ".join([*files, "--config"]))


def _may_lack_archives(settings: Settings, folder: Path) -> bool:
    """Whether trying the downloads first is worth a start of Snakemake."""
    parts = [(name, "tags") for name in settings.relevance.lexicons]
    for name in OFFICIAL.keys() & {*settings.datasets, settings.cross_domain.source}:
        stored = OFFICIAL[name].features
        wanted = {
            "features" if one in stored else "pictures" for one in settings.dataset(name).features or ()
        }
        parts += [(name, part) for part in ("tags", *wanted)]
    if not parts:
        return False
    from tagsvm.data.official.missing import missing

    return any(missing(folder / settings.data_dir, *part) for part in parts)


def _use_a_writable_cache(folder: Path) -> None:
    """Snakemake and Matplotlib write to the user's cache as they start."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    nearest = next(place for place in (cache, *cache.absolute().parents) if os.path.exists(place))  # noqa: PTH110
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        own = (folder / run.STATE_DIR / "cache").absolute()
        os.environ["XDG_CACHE_HOME"] = str(own)
        os.environ.setdefault("MPLCONFIGDIR", str(own / "matplotlib"))


def _refusals(folder: Path) -> dict[Path, int]:
    """This changes whenever a reader refuses an archive."""
    return {path: path.stat().st_mtime_ns for path in (folder / refusals.FOLDER).glob("*")}


def _run_here(arguments: list[str]) -> bool:
    parser, options = parse_args(arguments)
    try:
        return args_to_api(options, parser)
    finally:
        run.release()


def _run_apart(arguments: list[str]) -> bool:
    """Snakemake can run only once in a process."""
    return subprocess.run([sys.executable, "-m", "snakemake", *arguments]).returncode == 0


def _print_outcome(results: Path, targets: set[str]) -> None:
    summary = results / "summary.txt"
    for target in sorted(targets):
        if re.fullmatch(r"table\d", target) and not (results / f"tables/{target}.csv").exists():
            print(f"This study has no {target}: see docs/report.md.", file=sys.stderr)
    if targets & {"all", "report"} and summary.exists():
        print(f"\n{summary.read_text(encoding='utf-8').rstrip()}\n")
        print(f"The results are in {results}. Start with report.html.")
    elif not targets <= {"download", "prune", "prune_prepared"}:
        print(f"\nThe results are in {results}.")


def main(argv: list[str]) -> int:
    if {"-h", "--help"} & set(argv):
        print(USAGE)
        return 0
    own, others = _split_off_settings(argv)
    overrides = _overrides(own.config)
    settings = _merged_settings(own.configfile, overrides)
    arguments = [*_with_packaged_profiles(others), "--snakefile", str(WORKFLOW / "Snakefile")]
    _, given = parse_args([*arguments, "--workflow-profile", "none"])
    arguments += _local_defaults(given)
    folder = Path(given.directory or ".")
    is_view = any(getattr(given, name) for name in _VIEWS)
    _use_a_writable_cache(folder)
    if own.demo:
        from tagsvm.data.generate.demo import write_demo

        place = Path("data/demo")
        if is_view and not (folder / place).exists():  # a dry run leaves nothing in the data folder
            place = run.STATE_DIR / "demo"
            update_config(overrides, {"collections": {"demo": {"path": str(place)}}})
        write_demo(folder / place)

    def snakemake(skip_missing: bool) -> list[str]:
        if skip_missing:
            update_config(overrides, {"downloads": {"skip_missing": "true"}})
        return [*arguments, *_as_options(own.configfile, overrides)]

    is_incomplete = False
    if not (is_view or settings.downloads.skip_missing) and _may_lack_archives(settings, folder):
        # Which jobs can run is known only once every download has been tried.
        is_incomplete = not _run_apart([*snakemake(False), "--until", "download_archives", "--keep-going"])
    refused = _refusals(folder)
    succeeded = _run_here(snakemake(is_incomplete))
    while not succeeded and refused != (refused := _refusals(folder)):
        is_incomplete = True
        succeeded = _run_apart(snakemake(True))
    if not succeeded:
        return 1
    if not is_view and not (given.until or given.omit_from):
        _print_outcome((folder / settings.results_dir).absolute(), set(given.targets or ["all"]))
    if is_incomplete:
        print("The run is incomplete: an archive is missing. Supply it, and run the same command again.")
    return INCOMPLETE if is_incomplete else 0
