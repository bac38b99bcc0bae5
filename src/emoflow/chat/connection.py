"""Send a request to one server, and try again after a temporary failure."""

import json
import threading
import time
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import httpx2
import tenacity

from emoflow.chat.completion import (
    BrokenOffError,
    Completion,
    NotACompletionError,
    read_completion,
)
from emoflow.chat.pool import check_not_stopped
from emoflow.chat.refusals import Cause, RefusalError
from emoflow.chat.throttle import throttle_for

_LONGEST_WAIT_S = 120
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25)
_MAX_REPLY_BYTES = 2**24
_CUT = (httpx2.ReadError, httpx2.WriteError, httpx2.RemoteProtocolError, httpx2.DecodingError)


class Connection:
    def __init__(
        self, url: str, headers: Mapping[str, str], *, timeout_s: float, retries: int
    ) -> None:
        self._url, self._timeout_s, self._throttle = url, timeout_s, throttle_for(url)
        # The text must go only to the server that the user named. So redirects are not followed,
        # and a proxy from the environment is not used for a server on this machine.
        self._client = httpx2.Client(
            headers={"Content-Type": "application/json", **headers},
            timeout=timeout_s,
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=100),
            follow_redirects=False,
            trust_env=not _is_loopback(url),
        )
        self._retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_temporary),
            stop=tenacity.stop_after_attempt(retries + 1),
            wait=_seconds_to_wait,
            reraise=True,
        )

    def post(self, body: Mapping[str, Any]) -> Completion:
        """If the last try fails too, this raises its error.

        That is a TimeoutError, RefusalError, BrokenOffError or NotACompletionError, or an
        `httpx2.RequestError` if the server cannot be reached.
        """
        return self._retrying.copy()(self._post_once, json.dumps(body).encode())

    def _post_once(self, content: bytes) -> Completion:
        """httpx2 limits only each wait for the next bytes, so the exchange gets its own thread."""
        result: Future[Completion] = Future()

        def exchange() -> None:
            try:
                result.set_result(self._exchange(content))
            except Exception as error:
                result.set_exception(error)

        with self._throttle.turn(self._timeout_s):
            check_not_stopped()
            threading.Thread(target=exchange, daemon=True).start()
            return result.result(self._timeout_s)

    def _exchange(self, content: bytes) -> Completion:
        deadline, received = time.monotonic() + self._timeout_s, bytearray()
        try:
            with self._client.stream("POST", self._url, content=content) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    # Nobody waits any more. Closing the connection lets the server stop its work.
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    if len(received) > _MAX_REPLY_BYTES:
                        raise NotACompletionError
        except httpx2.TimeoutException:
            raise TimeoutError from None
        except _CUT:
            raise BrokenOffError from None
        if not response.is_success:
            raise RefusalError(response, bytes(received))
        return read_completion(bytes(received))


def _is_temporary(error: BaseException) -> bool:
    if isinstance(error, RefusalError):
        return error.cause is Cause.TEMPORARY
    return isinstance(error, TimeoutError | BrokenOffError | httpx2.RequestError)


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    if isinstance(error, RefusalError):
        asked = _retry_after_seconds(error.retry_after)
        if asked > 0:
            return min(asked, _LONGEST_WAIT_S)
    return _BACKOFF(state)


def _retry_after_seconds(header: str) -> float:
    """The header holds a number of seconds or a date. Anything else counts as 0."""
    with suppress(ValueError):
        return float(header)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
