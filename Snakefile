# From tagged photos to the paper's tables. docs/architecture.md explains the plan that the rules follow.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.20")

# In a checkout, run the code beside this file, whatever else is installed.
SOURCE = Path(workflow.basedir, "src")
sys.path.insert(0, str(SOURCE))


configfile: Path(workflow.basedir, "config.yaml")


include: "rules/common.smk"


rule all:
    """The whole study."""
    input:
        jobs.target("all"),


include: "rules/targets.smk"
include: "rules/download.smk"
include: "rules/prepare.smk"
include: "rules/relevance.smk"
include: "rules/probability.smk"
include: "rules/detectors.smk"
include: "rules/report.smk"
