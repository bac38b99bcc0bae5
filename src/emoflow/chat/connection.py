"""Send JSON to one HTTP server, and try again after a temporary failure."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

import httpx2
import tenacity

_LONGEST_WAIT_S = 120
_BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=8) + tenacity.wait_random(0, 0.25)


class Connection:
    def __init__(
        self, url: str, headers: Mapping[str, str], *, timeout_s: float, retries: int
    ) -> None:
        self._url = url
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
            retry=tenacity.retry_if_exception(is_temporary),
            stop=tenacity.stop_after_attempt(retries + 1),
            wait=_seconds_to_wait,
            reraise=True,
        )

    def post(self, body: Mapping[str, Any]) -> bytes:
        """The reply's content. If the last try fails too, this raises its `httpx2.HTTPError`."""
        return self._retrying.copy()(self._post_once, json.dumps(body).encode())

    def _post_once(self, content: bytes) -> bytes:
        return self._client.post(self._url, content=content).raise_for_status().content


def is_temporary(error: BaseException) -> bool:
    if isinstance(error, httpx2.HTTPStatusError):
        return error.response.status_code in (408, 409, 429) or error.response.is_server_error
    return isinstance(error, httpx2.RequestError)


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome and state.outcome.exception()
    if isinstance(error, httpx2.HTTPStatusError):
        asked = _retry_after_seconds(error.response.headers.get("Retry-After", ""))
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
