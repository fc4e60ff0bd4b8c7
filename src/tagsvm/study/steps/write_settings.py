"""Rule `write_settings`."""

from typing import Any

import yaml

from tagsvm.study.job import Job

NAME = "run_settings.yaml"
_HEADER = "# The full settings of the latest run. To repeat it, give this file to --configfile.\n"


def run(job: Job, full_settings: dict[str, Any]) -> dict[str, bytes]:
    text = yaml.safe_dump(full_settings, sort_keys=False, allow_unicode=True, default_flow_style=None)
    return {NAME: (_HEADER + text).encode()}
