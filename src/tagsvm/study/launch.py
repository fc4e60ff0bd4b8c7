"""The rules' command: `python -m tagsvm.study.launch short|long RUN JOB LOG THREADS local|cluster`.

A short job goes to the run's `fork_server`, if it has one. Any other job runs in this process.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress

ADDRESS_VARIABLE = "TAGSVM_FORK_SERVER"


def _wait_for_fork(server: socket.socket, arguments: list[str]) -> int:
    server.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")
    # Ctrl-C reaches the fork too, which needs time to clear up.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(ConnectionError):
        if status := server.recv(1):
            return status[0]
    sys.exit("This job or its run was killed. If memory ran out, use fewer --cores.")


def main(length: str, run_file: str, job_file: str, log_file: str, threads: str, place: str) -> int:
    arguments = [run_file, job_file, log_file, threads, place]
    # The server's libraries have fixed their number of threads.
    if length == "short" and threads == "1" and (address := os.environ.get(ADDRESS_VARIABLE)):
        with socket.socket(socket.AF_UNIX) as server:
            if server.connect_ex(address) == 0:
                return _wait_for_fork(server, arguments)
    from tagsvm.study import run_job

    return run_job.main(*arguments)


if __name__ == "__main__":
    # Combing the imported modules for garbage, while running and at exit, takes a sixth of a short job.
    gc.set_threshold(100_000)
    exit_status = main(*sys.argv[1:])
    gc.freeze()
    sys.exit(exit_status)
