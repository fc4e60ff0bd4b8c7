# From tagged photos to the paper's tables. rules/common.smk explains how to read a rule.

import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.20")

# In a checkout, run the code beside this file, whatever else is installed.
HERE = Path(str(workflow.current_basedir))
sys.path.insert(0, str(HERE / "src"))


configfile: HERE / "config.yaml"


include: "rules/common.smk"
include: "rules/download.smk"
include: "rules/prepare.smk"
include: "rules/relevance.smk"
include: "rules/probability.smk"
include: "rules/detectors.smk"
include: "rules/comparisons.smk"
include: "rules/tables.smk"
include: "rules/report.smk"
include: "rules/sweeps.smk"
include: "rules/targets.smk"


rule all:
    """The whole study."""
    input:
        target("all", *EVERYTHING),
