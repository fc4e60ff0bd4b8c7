import subprocess
import sys


def study(folder, *arguments):
    command = [sys.executable, "-m", "tagsvm", "study", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_demo_ends_with_its_map_table_and_where_the_results_are(tmp_path):
    done = study(tmp_path, "--demo")
    assert done.returncode == 0, done.stderr[-3000:]
    assert "MAP over 8 concepts" in done.stdout
    assert "Generated data" in done.stdout
    assert done.stdout.splitlines()[-1].startswith(f"The results are in {tmp_path / 'results/demo'}.")
    assert (tmp_path / "results/demo/report.html").exists()
    assert (
        study(tmp_path, "tags", "--demo").stdout.strip() == f"The results are in {tmp_path / 'results/demo'}."
    )


def test_broken_yaml_is_named_with_its_line(tmp_path):
    (tmp_path / "my.yaml").write_text("seeds: [0]\nsvm: {q_pos: 1\n")
    done = study(tmp_path, "--dry-run", "--configfile", "my.yaml")
    assert done.returncode == 1
    assert "my.yaml, line 3" in done.stderr
    assert "Traceback" not in done.stderr
