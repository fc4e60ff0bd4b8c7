"""A process that imports each step once, and forks a copy of itself for each short job of a local run.

Such a job would otherwise spend most of its time on imports. `launch` sends the job and waits for its status.
"""

import atexit
import gc
import json
import multiprocessing
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from tagsvm.study import run_job
from tagsvm.study.launch import ADDRESS_VARIABLE


def start(workflow: Any) -> None:
    """Serve Snakemake's jobs until this process ends, and with it the server's standard input."""
    # macOS's own libraries do not survive a fork, and under conda a job has another Python.
    if sys.platform != "linux" or workflow.non_local_exec or workflow.deployment_settings.deployment_method:
        return
    # A socket's path must be short. Without one, each job starts a process of its own.
    with suppress(OSError):
        folder = tempfile.mkdtemp(prefix="tagsvm-")  # only its owner can enter it, and so send jobs
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        address = str(Path(folder, "socket"))
        with socket.create_server(address, family=socket.AF_UNIX) as listener:
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(listener.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[listener.fileno()],
                env=os.environ | {"PYTHONPATH": os.environ["TAGSVM_PYTHONPATH"]},
            )
        atexit.register(server.communicate)
        os.environ[ADDRESS_VARIABLE] = address


def _import_for(job_file: Path) -> None:
    # After an error the job meets it again, and logs it.
    with suppress(Exception):
        run_job.import_step(json.loads(job_file.read_bytes())["step"])
        import_module("scipy.sparse")  # many steps load it only as they run
    gc.freeze()  # a collection in the fork would copy every page


def _be_job(listener: socket.socket, launcher: socket.socket, arguments: list[str]) -> None:
    def end_with_launcher() -> None:
        launcher.recv(1)
        os._exit(1)

    listener.close()
    threading.Thread(target=end_with_launcher, daemon=True).start()
    launcher.sendall(bytes([run_job.main(*arguments)]))


def _serve(listener: socket.socket) -> None:
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        launcher, _ = listener.accept()
        with launcher, launcher.makefile("rb") as stream:
            if not (request := stream.readline()):
                continue
            arguments, environment = json.loads(request)
            os.environ.update(environment)
            _import_for(Path(arguments[1]))
            multiprocessing.get_context("fork").Process(
                target=_be_job, args=(listener, launcher, arguments)
            ).start()


if __name__ == "__main__":
    gc.set_threshold(100_000)
    with suppress(KeyboardInterrupt):
        _serve(socket.socket(fileno=int(sys.argv[1])))
    gc.freeze()
