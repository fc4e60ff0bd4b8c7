"""The error that users see without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user can mend. The message names the file, the place and the fix."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that names the known word nearest to a wrong one."""
    nearest = get_close_matches(word, list(known), n=1, cutoff=0)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""
