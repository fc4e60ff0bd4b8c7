import os
import subprocess
from pathlib import Path

import psutil
import pytest

NAMESPACES = ["--net", "--mount", "--uts", "--pid"]


class Node:
    """Runs commands beside a SLURM node that has no way out."""

    def __init__(self, first_process):
        self._enter = ["nsenter", "--target", str(first_process), *NAMESPACES]

    def command(self, folder, *words):
        return [*self._enter, "env", f"--chdir={folder}", *map(str, words)]

    def run(self, *words):
        return subprocess.check_output(self.command("/", *words), text=True)

    def set_partitions(self, state):
        """Jobs stay in the queue while this is DOWN."""
        for partition in ("main", "other"):
            self.run("scontrol", "update", f"PartitionName={partition}", f"State={state}")

    def jobs(self, folder):
        """The jobs submitted from a folder, oldest first."""
        fields = {"id": "%i", "state": "%T", "memory": "%m", "time": "%l", "cpus": "%C", "partition": "%P"}
        fields |= {"label": "%j %k", "folder": "%Z"}
        lines = self.run("squeue", "-h", "--states=all", "--sort=i", f"--format={'|'.join(fields.values())}")
        jobs = [dict(zip(fields, line.split("|"), strict=True)) for line in lines.splitlines()]
        return [job for job in jobs if job["folder"] == str(folder)]


@pytest.fixture(scope="session")
def running_node(tmp_path_factory):
    assert os.geteuid() == 0, "The cluster tests need root, and the packages that .ci/run installs."
    script = ["sh", Path(__file__).with_name("node.sh"), tmp_path_factory.mktemp("slurm")]
    command = ["unshare", *NAMESPACES, "--fork", "--kill-child", "--mount-proc", *script]
    # When the script ends, so does every process in its namespace.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "ready\n"
        yield Node(psutil.Process(holder.pid).children()[0].pid)


@pytest.fixture
def node(running_node):
    running_node.set_partitions("UP")
    yield running_node
    running_node.run("scancel", "--user=root")
