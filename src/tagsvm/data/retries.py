"""Asking a server again after a failure that may pass: the one loop for downloads and for Flickr."""

import logging
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

LONGEST_PAUSE = 3600  # seconds; a server that asks for more is given up
# A host that throttles turns us away for about a minute. From one second, three pauses then last 105.
THROTTLED_FACTOR = 15
_NOTICEABLE_PAUSE = 10

Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class RequestFailed(Exception):
    """The message says why, in a few words, and never quotes the address."""


class Refused(RequestFailed):
    """Asking again would not help."""


class Unavailable(RequestFailed):
    """A failure that may pass. `retry_after` is the pause in seconds that the server asked for."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Throttled(Unavailable):
    """The host turns us away, and does not say for how long."""


def status_failure(status: int, retry_after: str | None) -> RequestFailed:
    """The failure that an unwanted HTTP status stands for, given the answer's Retry-After header."""
    reason = f"HTTP {status}"
    if status < 500 and status not in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS):
        return Refused(reason)
    try:
        return Unavailable(reason, Retry().parse_retry_after(retry_after or ""))
    except InvalidHeader:
        return Throttled(reason) if status == HTTPStatus.TOO_MANY_REQUESTS else Unavailable(reason)


def with_retries(
    request: Callable[[], Result],
    retries: int,
    first_pause: float,
    pause: Callable[[float], None] | None = None,
) -> Result:
    """The result of `request`, which is repeated while it raises `Unavailable`. The pauses double."""

    def seconds(state: RetryCallState) -> float:
        failure = state.outcome and state.outcome.exception()
        assert isinstance(failure, Unavailable)
        factor = THROTTLED_FACTOR if isinstance(failure, Throttled) else 1
        backoff = factor * first_pause * 2 ** (state.attempt_number - 1)
        return max(failure.retry_after, min(backoff, LONGEST_PAUSE))

    return Retrying(
        retry=retry_if_exception(_is_worth_waiting),
        stop=stop_after_attempt(retries + 1),
        wait=seconds,
        before_sleep=_explain_pause,
        sleep=pause or time.sleep,
        reraise=True,
    )(request)


def _is_worth_waiting(failure: BaseException) -> bool:
    return isinstance(failure, Unavailable) and failure.retry_after <= LONGEST_PAUSE


def _explain_pause(state: RetryCallState) -> None:
    if state.outcome and state.upcoming_sleep >= _NOTICEABLE_PAUSE:
        failure = state.outcome.exception()
        logger.warning("A request failed (%s). Trying again in %.0f seconds.", failure, state.upcoming_sleep)
