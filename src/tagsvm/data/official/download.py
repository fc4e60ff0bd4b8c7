"""One file from one address, with retries and resuming."""

import glob
import hashlib
import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests
from tqdm import tqdm

from tagsvm.data.files import write_text

FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 30.0
_CHUNK_BYTES = 1 << 16
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}


class SourceFailed(Exception):
    """An address did not deliver. The message says why, in a few words."""

    def __init__(self, reason: str, may_pass: bool = False, host_is_down: bool = False) -> None:
        super().__init__(reason)
        self.may_pass, self.host_is_down = may_pass, host_is_down


def partial_files(target: Path) -> list[Path]:
    """What unfinished downloads of `target` have left, from all addresses."""
    return list(target.parent.glob(f".{glob.escape(target.name)}.*.part*"))


@dataclass
class Downloader:
    """Remembers the hosts that do not answer, so that each costs its time-outs only once."""

    timeout: float
    retries: int
    _hosts_down: dict[str, SourceFailed] = field(default_factory=dict)

    def download(self, url: str, target: Path) -> Path:
        """The complete file, under a hidden name beside `target` that belongs to this address."""
        partial = target.with_name(f".{target.name}.{hashlib.sha256(url.encode()).hexdigest()[:12]}.part")
        failures, furthest = 0, _size(partial)
        with self._minding_host(url):
            while True:
                try:
                    self._transfer(url, partial, target.name)
                except SourceFailed as failure:
                    # A shaky line that makes headway may go on for as long as it takes.
                    resumable = _size(partial) > furthest and _identity_path(partial).exists()
                    failures = 0 if resumable else failures + 1
                    furthest = max(furthest, _size(partial))
                    if not failure.may_pass or failures > self.retries:
                        raise
                    time.sleep(min(FIRST_PAUSE_SECONDS * 2 ** max(failures - 1, 0), _LONGEST_PAUSE_SECONDS))
                else:
                    return partial

    def probe(self, url: str) -> None:
        """Ask for the headers alone, to learn whether a download would start."""
        with self._minding_host(url), self._request("HEAD", url, {}) as response:
            if response.status_code not in (HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED):
                _check_status(response)
                if response.headers.get("Content-Type", "").startswith("text/html"):
                    raise SourceFailed("it serves a web page, not the archive")

    def _transfer(self, url: str, partial: Path, label: str) -> None:
        identity_path, start = _identity_path(partial), _size(partial)
        known = json.loads(identity_path.read_text()) if start and identity_path.exists() else None
        headers = {"Range": f"bytes={start}-", "If-Range": known["version"]} if known else {}
        if known and start == known["size"]:
            return
        with self._request("GET", url, headers) as response:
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
                _check_status(response)
                # In this order, no crash can leave old bytes beside a new identity.
                partial.write_bytes(b"")
                identity_path.unlink(missing_ok=True)
                if identity:
                    write_text(identity_path, json.dumps(identity))
            size = _content_range(response)[1]
            _append(response, partial, label, size)
        if size is not None and _size(partial) < size:
            raise SourceFailed("the connection was cut", may_pass=True)

    @contextmanager
    def _request(self, method: str, url: str, headers: dict[str, str]) -> Iterator[requests.Response]:
        headers = {"Accept-Encoding": "identity", **headers}
        try:
            response = requests.request(method, url, headers=headers, stream=True, timeout=self.timeout)
        except requests.ReadTimeout as error:
            raise SourceFailed(f"no answer in {self.timeout:g} s", may_pass=True) from error
        except requests.exceptions.SSLError as error:
            raise SourceFailed("no secure connection could be made") from error
        except requests.ConnectionError as error:
            raise SourceFailed("the host cannot be reached", may_pass=True, host_is_down=True) from error
        except requests.RequestException as error:
            raise SourceFailed(str(error)) from error
        with response:
            yield response

    @contextmanager
    def _minding_host(self, url: str) -> Iterator[None]:
        try:
            host = urlsplit(url).netloc
        except ValueError as error:
            raise SourceFailed("this is not an address") from error
        if host in self._hosts_down:
            raise self._hosts_down[host]
        try:
            yield
        except SourceFailed as failure:
            if failure.host_is_down:
                self._hosts_down[host] = failure
            raise


def _append(response: requests.Response, partial: Path, label: str, size: int | None) -> None:
    bar = tqdm(
        desc=label, total=size, initial=_size(partial), unit="B", unit_scale=True, delay=1, mininterval=1
    )
    with bar, partial.open("ab") as file:
        try:
            for chunk in response.iter_content(_CHUNK_BYTES):
                bar.update(file.write(chunk))
        except requests.RequestException as error:
            raise SourceFailed("the connection was cut", may_pass=True) from error


def _check_status(response: requests.Response) -> None:
    if (status := response.status_code) != HTTPStatus.OK:
        raise SourceFailed(f"HTTP {status} {response.reason}", may_pass=status in _WORTH_RETRYING)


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
