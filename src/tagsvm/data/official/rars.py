"""Reading a RAR, solid or not, in one pass through RARLAB's UnRAR library. Nothing is written to disk."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any

from tagsvm.data.official.faults import BadArchive
from tagsvm.data.official.zips import base_name
from tagsvm.errors import InputError


def rar_library() -> ModuleType:
    """The UnRAR binding, which has no ready-made build for some platforms."""
    try:
        from unrar.cffi import unrarlib
    except ImportError as error:
        raise InputError(
            "NUS-WIDE's features are a RAR, and no RAR reader is installed. Run `pip install unrar2-cffi` in "
            "tagsvm's environment (it may need a C++ compiler), or unpack the RAR with unar or unrar into "
            "the data folder's raw/nuswide."
        ) from error
    return unrarlib


def rar_names(path: Path) -> list[str]:
    """The members' base names. Nothing is unpacked."""
    names = []
    with _headers(path, unpack=False) as headers:
        for header in headers:
            names.append(base_name(header.FileNameW))
            header.skip()
    return names


def read_rar(path: Path, is_wanted: Callable[[str], object]) -> Iterator[tuple[str, Iterator[bytes]]]:
    """The base name of each wanted member, and its content in chunks, to be read before the next member."""
    remaining = sum(1 for name in rar_names(path) if is_wanted(name))
    with _headers(path, unpack=True) as headers:
        for header in headers:
            if not remaining:
                break  # in a solid archive, even skipping a member means unpacking it
            if not is_wanted(name := base_name(header.FileNameW)):
                header.skip()
                continue
            remaining -= 1
            with _unpacking(path, header) as chunks:
                yield name, chunks
    if remaining:
        raise BadArchive(path, "it is cut short or garbled")


@contextmanager
def _unpacking(path: Path, header: Any) -> Iterator[Iterator[bytes]]:
    """UnRAR hands the content to a callback, so it gets a thread of its own, and a queue leads from there."""
    queue: SimpleQueue[bytes | None] = SimpleQueue()  # unbounded, so a reader that fails blocks nothing

    def unpack() -> None:
        try:
            with _as_bad_archive(path):
                header.test(queue.put)
        finally:
            queue.put(None)

    def chunks() -> Iterator[bytes]:
        yield from iter(queue.get, None)
        unpacked.result()

    with ThreadPoolExecutor(1) as pool:
        unpacked = pool.submit(unpack)
        yield chunks()


@contextmanager
def _headers(path: Path, unpack: bool) -> Iterator[Iterator[Any]]:
    with path.open("rb") as file:
        if file.read(4) != b"Rar!":
            raise BadArchive(path, "it is not a RAR (an error page, perhaps)")
    unrar = rar_library()
    open_archive = unrar.RarArchive.open_for_processing if unpack else unrar.RarArchive.open_for_metadata
    with _as_bad_archive(path), open_archive(path) as archive:
        yield archive.iterate_headers()


@contextmanager
def _as_bad_archive(path: Path) -> Iterator[None]:
    try:
        yield
    except rar_library().BadRarFile as error:
        raise BadArchive(path, f"it is cut short or garbled (UnRAR error {error.code})") from error
