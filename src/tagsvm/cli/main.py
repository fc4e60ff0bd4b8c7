"""The `tagsvm` command. Each subcommand imports its work only once it runs, so that `--help` is quick."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence

from tagsvm.cli.parser import build_parser
from tagsvm.errors import InputError

BY_SIGNAL = 128  # plus the signal's number, as shells report it
SIGPIPE = 13  # Windows does not define it


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    log, notes = logging.getLogger("tagsvm"), logging.StreamHandler()
    level = log.level
    log.addHandler(notes)
    log.setLevel(logging.INFO)
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BY_SIGNAL + SIGPIPE
    except KeyboardInterrupt:
        return BY_SIGNAL + signal.SIGINT
    except InputError as error:
        print(f"tagsvm: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        print("tagsvm: out of memory. Close other programs, or use fewer photos or threads.", file=sys.stderr)
        return 1
    except OSError as error:
        # HDF5 words a full disk as a dump of its own state.
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        print(f"tagsvm: {f'{error.filename}: ' if error.filename else ''}{reason}.", file=sys.stderr)
        return 1
    finally:
        log.removeHandler(notes)
        log.setLevel(level)
    return status


def _run(argv: list[str]) -> int:
    # Combing the imported modules for garbage, while running and at exit, takes a sixth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if argv[:1] == ["study"]:
        from tagsvm.cli import study

        return study.main(argv[1:])
    arguments = vars(build_parser().parse_args(argv))
    from tagsvm.cli.commands import COMMANDS

    COMMANDS[arguments.pop("command")](**arguments)
    return 0
