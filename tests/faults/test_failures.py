"""A job that fails says why on the terminal, and the same command goes on once the cause is gone."""

import shutil
import subprocess
import sys

import pytest

from tests.faults.runs import STUDY, assert_same_results, copy_checkout, finish

PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]
# The disk exists in the script's namespace alone, and holds Snakemake's records too.
FILL_THEN_GROW = """
set -e
study=$1 disk=$2 size=$3
shift 3
mount -t tmpfs -o size="$size" none "$disk"
cp -R "$study"/. "$disk"
cd "$disk"
if "$@"; then exit 1; fi
echo "--- room is made ---"
mount -o remount,size=50m "$disk"
"$@"
cp -R . "$study"
"""


def test_a_full_disk(folder, undisturbed, tmp_path):
    probe = [*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "none", tmp_path]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("this system gives users no mount namespace")
    (tmp_path / "disk").mkdir()
    # Room for the collection, the plan and the tags, but not for the features as well.
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) + 330_000
    script = ["sh", "-c", FILL_THEN_GROW, "sh", folder, tmp_path / "disk", size]
    output = finish([*PRIVATE_MOUNTS, *script, *STUDY, "ap", "--configfile", "study.yaml"], tmp_path)
    assert "No space left on device" in output.partition("--- room is made ---")[0]
    assert_same_results(folder, undisturbed)


def test_bad_data_from_a_checkout_with_a_space_in_its_path(folder, tmp_path):
    checkout = copy_checkout(tmp_path / "my checkout")
    with (checkout / "src/tagsvm/study/steps/prepare_images.py").open("a") as step:
        step.write('import sys; print("this checkout runs", file=sys.stderr)\n')
    table = folder / "tiny/images.csv"
    table.write_text(table.read_text().replace(",train,", ",trian,", 1))
    command = [sys.executable, "-m", "snakemake", "prepare", "--cores", "2", "--directory", folder]
    command += ["--configfile", folder / "study.yaml"]
    output = finish(command, checkout, succeeds=False, PYTHONPATH="")
    assert "Error in prepare_images: " in output and "trian" in output
    assert "this checkout runs" in output

    table.write_text(table.read_text().replace(",trian,", ",train,"))
    finish(command, checkout, PYTHONPATH="")
    assert list(folder.glob("data/prepared/prepare_features/*.h5"))
