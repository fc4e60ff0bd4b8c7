"""Requests to the archives' hosts: retries, resuming, and parts of a file."""

import glob
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests
from tqdm import tqdm

from tagsvm.data.files import write_text
from tagsvm.data.retries import Refused, Result, Throttled, Unavailable, status_failure, with_retries

FIRST_PAUSE_SECONDS = 1.0
_CHUNK_BYTES = 1 << 16
_CUT = "the connection was cut"


class _NoConnection(Unavailable):
    """No request to this host would fare better."""


class _ConnectionRefused(_NoConnection, Throttled):
    """As the Internet Archive does to slow a client down."""


def partial_path(target: Path, url: str) -> Path:
    """The hidden name beside `target` under which a download from this address grows."""
    return target.with_name(f".{target.name}.{hashlib.sha256(url.encode()).hexdigest()[:12]}.part")


def partial_files(target: Path) -> list[Path]:
    """What unfinished downloads of `target` have left, from all addresses."""
    return list(target.parent.glob(f".{glob.escape(target.name)}.*.part*"))


def progress_bar(label: str, size: int | None, done: int = 0) -> tqdm:
    """A count of bytes that only shows for a download that takes a while."""
    return tqdm(desc=label, total=size, initial=done, unit="B", unit_scale=True, delay=1, mininterval=1)


@dataclass
class Downloader:
    """Raises `RequestFailed`. A host that takes no connection is waited for only once."""

    timeout: float
    retries: int
    _hosts_down: dict[str, _NoConnection] = field(default_factory=dict)

    def download(self, url: str, target: Path) -> Path:
        """The complete file, at its `partial_path`."""
        partial = partial_path(target, url)
        furthest = _size(partial)

        def transfer() -> bool:
            try:
                self._transfer(url, partial, target.name)
            except Unavailable:
                if _size(partial) <= furthest or not _identity_path(partial).exists():
                    raise
                return False
            return True

        # A shaky line that makes headway may go on for as long as it takes.
        while not self._with_retries(url, transfer):
            furthest = _size(partial)
        return partial

    def read(self, url: str, span: range | None = None) -> bytes:
        """A file that fits in memory, or these bytes of any file."""
        headers = {"Range": f"bytes={span.start}-{span.stop - 1}"} if span else {}

        def request() -> bytes:
            with self._request(url, headers) as response:
                if span and response.status_code == HTTPStatus.OK:
                    raise Refused("it does not serve parts of a file")
                _check_status(response, HTTPStatus.PARTIAL_CONTENT if span else HTTPStatus.OK)
                body = b"".join(_chunks(response))
            if span and (_content_range(response)[0], len(body)) != (span.start, len(span)):
                raise Refused("it sent other bytes than those asked for")
            return body

        return self._with_retries(url, request)

    def _with_retries(self, url: str, request: Callable[[], Result]) -> Result:
        try:
            host = urlsplit(url).netloc
        except ValueError as error:
            raise Refused("this is not an address") from error
        if host in self._hosts_down:
            raise self._hosts_down[host]
        try:
            return with_retries(request, self.retries, FIRST_PAUSE_SECONDS)
        except _NoConnection as failure:
            self._hosts_down[host] = failure
            raise

    def _transfer(self, url: str, partial: Path, label: str) -> None:
        identity_path = _identity_path(partial)
        start = _size(partial)
        known = json.loads(identity_path.read_text()) if start and identity_path.exists() else None
        headers = {"Range": f"bytes={start}-", "If-Range": known["version"]} if known else {}
        if known and start == known["size"]:
            return
        with self._request(url, headers) as response:
            identity = _identity(response)
            if known and response.status_code in (
                HTTPStatus.PARTIAL_CONTENT,
                HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE,
            ):
                # Some servers ignore If-Range, so compare for ourselves.
                if identity != known or _content_range(response)[0] != start:
                    partial.unlink()
                    response.close()
                    self._transfer(url, partial, label)
                    return
            else:
                _check_status(response, HTTPStatus.OK)
                # In this order, no crash can leave old bytes beside a new identity.
                partial.write_bytes(b"")
                identity_path.unlink(missing_ok=True)
                if identity:
                    write_text(identity_path, json.dumps(identity))
            size = _content_range(response)[1]
            with progress_bar(label, size, _size(partial)) as bar, partial.open("ab") as file:
                for chunk in _chunks(response):
                    bar.update(file.write(chunk))
        if size is not None and _size(partial) < size:
            raise Unavailable(_CUT)

    @contextmanager
    def _request(self, url: str, headers: dict[str, str]) -> Iterator[requests.Response]:
        headers = {"Accept-Encoding": "identity", **headers}
        try:
            response = requests.get(url, headers=headers, stream=True, timeout=self.timeout)
        except requests.ReadTimeout as error:
            raise Unavailable(f"no answer in {self.timeout:g} s") from error
        except requests.exceptions.SSLError as error:
            raise Refused("no secure connection could be made") from error
        except requests.ConnectionError as error:
            if _was_turned_away(error):
                raise _ConnectionRefused("the host refuses connections") from error
            raise _NoConnection("the host cannot be reached") from error
        except (requests.RequestException, ValueError) as error:  # the latter for a garbled redirect
            raise Refused(f"the request fails with {type(error).__name__}") from error
        with response:
            yield response


def _was_turned_away(error: BaseException | None) -> bool:
    """Whether a host answered by refusing or dropping the connection. requests wraps that several times."""
    while error and not isinstance(error, ConnectionError):
        error = error.__cause__ or error.__context__
    return error is not None


def _chunks(response: requests.Response) -> Iterator[bytes]:
    try:
        yield from response.iter_content(_CHUNK_BYTES)
    except requests.RequestException as error:
        raise Unavailable(_CUT) from error


def _check_status(response: requests.Response, expected: HTTPStatus) -> None:
    if response.status_code != expected:
        raise status_failure(response.status_code, response.headers.get("Retry-After"))


def _content_range(response: requests.Response) -> tuple[int, int | None]:
    """Where the body starts in the file, and the file's size if the server tells it."""
    if match := re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", "")):
        return int(match[1]), int(match[2])
    length = response.headers.get("Content-Length", "")
    return 0, int(length) if length.isdecimal() and "Content-Encoding" not in response.headers else None


def _identity(response: requests.Response) -> dict[str, str | int] | None:
    """What tells this file from another at the same address. Without it, nothing is resumed."""
    tag = response.headers.get("ETag", "")
    version = tag if tag and not tag.startswith("W/") else response.headers.get("Last-Modified")
    size = _content_range(response)[1]
    return {"version": version, "size": size} if version and size else None


def _identity_path(partial: Path) -> Path:
    return partial.with_name(f"{partial.name}.json")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
