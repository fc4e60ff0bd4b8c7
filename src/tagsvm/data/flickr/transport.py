"""Paced and repeated HTTP requests.

On urllib, since requests and urllib3 put the address, and with it the key, in their logs and exceptions.
"""

import threading
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from http.client import HTTPException
from urllib.error import HTTPError

from tagsvm.data.retries import LONGEST_PAUSE, Refused, Result, Unavailable, status_failure, with_retries

MAX_BYTES = 20_000_000


@dataclass(frozen=True)
class Patience:
    """Times in seconds. Flickr allows a key 3,600 calls an hour."""

    between_calls: float = 1.05
    first_wait: float = 2  # doubles with each failure
    attempts: int = 6
    timeout: float = 30


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect could lead anywhere, and for a deleted photo leads to a placeholder."""

    def redirect_request(self, *_: object) -> None:
        return None


class Transport:
    """Requests to one service. Threads share its pauses, so that all hold back when one is told to."""

    def __init__(self, patience: Patience, interval: float = 0) -> None:
        self._patience = patience
        self._interval = interval
        self._opener = urllib.request.build_opener(_NoRedirects)
        self._opener.addheaders = [("User-Agent", "tagsvm")]
        self._closed = threading.Event()
        self._not_before = 0.0

    def close(self) -> None:
        """End all waiting."""
        self._closed.set()

    def fetch(self, address: str, parse: Callable[[bytes], Result]) -> Result:
        """The parsed answer. Raises `Refused`, or `Unavailable` after the last attempt; so may `parse`."""

        def attempt() -> Result:
            # Another thread may lengthen the pause while this one waits.
            while not self._closed.is_set() and (seconds := self._not_before - time.monotonic()) > 0:
                if seconds > LONGEST_PAUSE:
                    raise Unavailable("the host asks for a rest of over an hour", seconds)
                self._closed.wait(seconds)
            if self._closed.is_set():
                raise Refused("the harvest was stopped")
            self._pause(self._interval)
            return parse(self._get(address))

        return with_retries(attempt, self._patience.attempts - 1, self._patience.first_wait, self._pause)

    def _pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _get(self, address: str) -> bytes:
        try:
            with self._opener.open(address, timeout=self._patience.timeout) as response:
                body, missing = response.read(MAX_BYTES + 1), response.length
        except HTTPError as error:
            error.close()
            failure = status_failure(error.code, error.headers.get("Retry-After"))
            if isinstance(failure, Unavailable):
                self._pause(failure.retry_after)  # also if this was the last attempt
            raise failure from None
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
