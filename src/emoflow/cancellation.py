"""Stopping a job that runs on another thread, when nobody waits for its result any more."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


def run_cancellable(job: Callable[[], T], cancelled: threading.Event) -> T:
    """Run `job` on this thread. After `cancelled` is set, it stops at its next check."""
    token = _cancelled.set(cancelled)
    try:
        return job()
    finally:
        _cancelled.reset(token)


def raise_if_cancelled() -> None:
    """A model calls this between its steps. Outside `run_cancellable` it does nothing."""
    cancelled = _cancelled.get()
    if cancelled and cancelled.is_set():
        raise CancelledError
