"""Official archives that a reader has refused, so that a study can go on without them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tagsvm.data.files import write_text
from tagsvm.errors import InputError
from tagsvm.study.job import Source
from tagsvm.study.run import STATE_DIR

FOLDER = STATE_DIR / "refused"


def _path(source: Source) -> Path:
    return FOLDER / f"{source.fingerprint}.txt"


@contextmanager
def noting_refusal(source: Source | None) -> Iterator[None]:
    """Keep the reason if the block finds fault with an official source."""
    try:
        yield
    except InputError as error:
        if source and source.kind == "official":
            write_text(_path(source), str(error).replace(f"{source.place}/", "<data_dir>/"))
        raise


def refusal_of(source: Source) -> str | None:
    return _path(source).read_text("utf-8") if _path(source).exists() else None
