import subprocess
import sys

import yaml

from tests.studies import tiny_config


def study(folder, *arguments):
    command = [sys.executable, "-m", "tagsvm", "study", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_broken_yaml_is_named_with_its_line(tmp_path):
    (tmp_path / "my.yaml").write_text("seeds: [0]\nsvm: {q_pos: 1\n")
    done = study(tmp_path, "--dry-run", "--configfile", "my.yaml")
    assert done.returncode == 1
    assert "my.yaml, line 3" in done.stderr
    assert "Traceback" not in done.stderr


def test_every_config_counts_and_a_key_may_hold_dots(collection):
    (collection / "a.yaml").write_text(yaml.safe_dump(tiny_config()))
    (collection / "b.yaml").write_text("seeds: [4]")
    done = study(
        collection,
        *("table8", "--configfile", "a.yaml", "--config", "svm.q_pos=2", "svm={q_neg: 3}"),
        *("--configfile", "b.yaml", "-C", "collections.tiny.features.colour=null", "sweep.svm.width=[1, 2]"),
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert done.stdout.strip() == f"The results are in {collection / 'results'}."
    used = yaml.safe_load((collection / "results/run_settings.yaml").read_text())
    assert (used["svm"]["q_pos"], used["svm"]["q_neg"], used["seeds"]) == (2, 3, [4])
    assert used["collections"]["tiny"]["features"] == {"shape": "rbf"}
    assert list(used["sweep"]) == ["svm.width"]


def test_a_dry_run_of_the_demo_leaves_no_data(tmp_path):
    assert "write_report" in study(tmp_path, "--demo", "--dry-run").stdout
    assert [path.name for path in tmp_path.iterdir()] == [".snakemake"]
