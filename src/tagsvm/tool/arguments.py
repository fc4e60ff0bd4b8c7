"""Checks of what users pass, shared by Python and the command line."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from pathlib import Path

from tagsvm.errors import InputError, suggest

PathLike = str | os.PathLike[str]
Words = str | Iterable[str]
"""A list, or one text with commas between its entries."""

MAX_THREADS = 8


def as_path(path: PathLike) -> Path:
    return Path(path).expanduser()


def as_list(words: Words, what: str, example: str, whole: Iterable[str] = ()) -> list[str]:
    """The distinct entries, in order. There must be one. A text is not split within any of `whole`."""
    if isinstance(words, str):
        kept_whole = (rf"\s*{re.escape(one)}\s*(?=[,;]|$)" for one in sorted(whole, key=len, reverse=True))
        words = re.findall("|".join([*kept_whole, "[^,;]+"]), words, re.IGNORECASE)
    if not (kept := list(dict.fromkeys(filter(None, (str(entry).strip() for entry in words))))):
        raise InputError(f"There are no {what}. Give at least one, such as {example}.")
    return kept


def as_terms(terms: Words) -> list[str]:
    return as_list(terms, "terms", "dog,puppy")


def as_patterns(patterns: Words) -> list[str]:
    """One text is one pattern, since a folder's name may hold a comma."""
    return [patterns] if isinstance(patterns, str) else list(patterns)


def as_groups(groups: Iterable[Words]) -> list[Words]:
    """One text is one group of words."""
    return [groups] if isinstance(groups, str) else list(groups)


def check_choice(what: str, choice: str, known: Sequence[str]) -> None:
    if choice not in known:
        raise InputError(f"There is no {what} '{choice}'. {suggest(str(choice), known)}")


def check_count(what: str, count: int | None, least: int = 1) -> None:
    if count is not None and not (isinstance(count, Integral) and count >= least):
        raise InputError(f"{what} is {count}. Give a whole number of {least} or more.")


def thread_count(threads: int | None) -> int:
    """As given, or else the cores that this process may use."""
    from numba import config

    check_count("threads", threads)
    return threads or min(vars(config)["NUMBA_NUM_THREADS"], MAX_THREADS)


def check_output(path: Path, kind: str, is_that_kind: Callable[[Path], bool]) -> None:
    """Refuse a path that cannot be written, or that holds anything but an earlier file of this kind."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file for the {kind}.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_that_kind(path))):
        raise InputError(
            f"{path} exists, and is not a tagsvm {kind}. Choose another name, or delete it first."
        )
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path} cannot be written, as {folder} is not a writable folder. Choose another.")
