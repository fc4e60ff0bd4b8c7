"""Paced and repeated HTTP requests.

On urllib, since requests and urllib3 put the address, and with it the key, in their logs and exceptions.
"""

import threading
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError

MAX_BYTES = 20_000_000
LONGEST_WAIT = 3600
Result = TypeVar("Result")


@dataclass(frozen=True)
class Patience:
    """Times in seconds. Flickr allows a key 3,600 calls an hour."""

    between_calls: float = 1.05
    first_wait: float = 2  # doubles with each failure
    attempts: int = 6
    timeout: float = 30


class Refused(Exception):
    """Asking again would not help."""


class Unavailable(Exception):
    """A failure that may pass."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect could lead anywhere, and for a deleted photo leads to a placeholder."""

    def redirect_request(self, *_: object) -> None:
        return None


class Transport:
    """Requests to one service. Threads share its pauses, so that all hold back when one is told to."""

    def __init__(self, patience: Patience, interval: float = 0) -> None:
        self._patience, self._interval = patience, interval
        self._opener = urllib.request.build_opener(_NoRedirects)
        self._opener.addheaders = [("User-Agent", "tagsvm")]
        self._closed = threading.Event()
        self._not_before = 0.0

    def close(self) -> None:
        """End all waiting."""
        self._closed.set()

    def fetch(self, address: str, parse: Callable[[bytes], Result]) -> Result:
        """The parsed answer. Raises `Refused`, or `Unavailable` after the last attempt; so may `parse`."""
        for attempt in range(self._patience.attempts):
            if self._closed.wait(max(0, self._not_before - time.monotonic())):
                raise Unavailable("the harvest was stopped")
            self._pause(self._interval)
            try:
                return parse(self._get(address))
            except Unavailable as failure:
                reason, retry_after = str(failure), failure.retry_after
            if attempt + 1 < self._patience.attempts or retry_after:
                self._pause(max(retry_after, self._patience.first_wait * 2**attempt))
        raise Unavailable(reason)

    def _pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + min(seconds, LONGEST_WAIT))

    def _get(self, address: str) -> bytes:
        try:
            with self._opener.open(address, timeout=self._patience.timeout) as response:
                body, missing = response.read(MAX_BYTES + 1), response.length
        except HTTPError as error:
            error.close()
            if error.code not in (408, 429) and error.code < 500:
                raise Refused(f"HTTP status {error.code}") from None
            wait = error.headers.get("Retry-After", "")
            raise Unavailable(f"HTTP status {error.code}", float(wait) if wait.isdecimal() else 0) from None
        except OSError as error:
            raise Unavailable(str(getattr(error, "reason", error))) from None
        except (HTTPException, ValueError) as error:
            # Their text may quote the address.
            raise Unavailable(type(error).__name__) from None
        if len(body) > MAX_BYTES:
            raise Refused(f"an answer of more than {MAX_BYTES:,} bytes")
        if missing:
            raise Unavailable("the connection was cut")
        return body
