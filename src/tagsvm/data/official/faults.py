"""The errors that all the readers share."""

from pathlib import Path

from tagsvm.errors import InputError

REPLACE = "Replace the file with the official one."


class BadArchive(InputError):
    """An archive that is damaged, or is not the one that its name promises."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"{path} cannot be used: {reason}. Replace it, or remove it to have it downloaded.")
        self.reason = reason


def check_count(place: object, what: str, found: int, expected: int) -> None:
    """Refuse a copy that is not the whole data set."""
    if found != expected:
        raise InputError(
            f"{place} has {found:,} {what}, not {expected:,}. Many copies of this data set hold only some "
            "images, or another split. Replace it with the official file (see docs/data.md)."
        )
