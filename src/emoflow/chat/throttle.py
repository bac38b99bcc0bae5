"""Send fewer requests at once to a server that lets them wait until they time out."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

log = logging.getLogger(__name__)

# An answer within this share of the time-out shows that there is room for one more request.
_QUICK_SHARE = 0.25


class Throttle:
    """It sets no limit until a request times out while others are answered."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._limit = math.inf
        self._running = self._answered = 0

    @contextmanager
    def turn(self, timeout_s: float) -> Iterator[None]:
        """Wait until a request may be sent. The block raises TimeoutError if it times out."""
        with self._changed:
            self._changed.wait_for(lambda: self._running < self._limit)
            self._running += 1
            answered_before, start = self._answered, time.monotonic()
        try:
            yield
        except TimeoutError:
            self._slow_down(self._answered - answered_before)
            raise
        else:
            with self._changed:
                self._answered += 1
                self._limit += time.monotonic() - start < _QUICK_SHARE * timeout_s
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def _slow_down(self, answered_meanwhile: int) -> None:
        """The server answers that many requests in one time-out, so half as many are safe."""
        limit = max(answered_meanwhile // 2, 1)
        with self._changed:
            if not answered_meanwhile or limit >= self._running:
                return
            if self._limit == math.inf:
                log.warning(
                    "requests timed out in the server's queue, so fewer are now sent at once;"
                    " lower --concurrency, or let the server answer more (for Ollama, set"
                    " OLLAMA_NUM_PARALLEL)"
                )
            self._limit = min(self._limit, limit)


_by_url: WeakValueDictionary[str, Throttle] = WeakValueDictionary()


def throttle_for(url: str) -> Throttle:
    """A teacher and a verifier on one server wait in the same queue, so they share a throttle."""
    return _by_url.setdefault(url, Throttle())
