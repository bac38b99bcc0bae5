"""Warnings that belong to one job among many, and go to whoever asked for it, not to the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_taken: ContextVar[list[str] | None] = ContextVar("taken", default=None)


@contextmanager
def taken() -> Iterator[list[str]]:
    """The warnings that this thread gives meanwhile, where the log's handler has `divert`."""
    found: list[str] = []
    token = _taken.set(found)
    try:
        yield found
    finally:
        _taken.reset(token)


def divert(record: logging.LogRecord) -> bool:
    """A handler's filter."""
    found = _taken.get()
    if found is not None and record.levelno >= logging.WARNING:
        found.append(record.getMessage())
    return found is None
