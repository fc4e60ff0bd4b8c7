"""The study's tutorial, run as it stands in the page."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.studies import ROOT, read_result


def test_the_tutorials_commands_run(tmp_path):
    blocks = re.findall(
        r"^```(sh|python)\n(.*?)^```", (ROOT / "docs/study-tutorial.md").read_text(), re.M | re.S
    )
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    }
    outputs = []
    for language, code in blocks:
        if language == "python":
            (tmp_path / "mine.py").write_text(code)
            continue
        done = subprocess.run(
            ["sh", "-ec", code], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr[-3000:]
        outputs.append(done.stdout)

    first, changed, swept, _ = outputs
    assert "MAP over 8 concepts" in first and "Generated" in first
    assert first.splitlines()[-1].startswith(f"The results are in {tmp_path / 'results/demo'}.")
    assert changed != first
    assert "svm.q_pos" in swept.replace("\\", "")
    assert "sure_svm" in set(read_result(tmp_path, results="results/demo")["method"])
    page = (tmp_path / "results/demo/report.html").read_text()
    assert "Sure SVM" in page and "Terms counted" in page
