"""Warnings that belong to one job among many. They go to that job's caller, not to the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_captured: ContextVar[list[str] | None] = ContextVar("captured", default=None)


@contextmanager
def capture_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings. The log's handler must have the filter `is_not_captured`."""
    warnings: list[str] = []
    token = _captured.set(warnings)
    try:
        yield warnings
    finally:
        _captured.reset(token)


def is_not_captured(record: logging.LogRecord) -> bool:
    """A filter for a log handler. During `capture_warnings`, it takes the records for that."""
    warnings = _captured.get()
    if warnings is not None and record.levelno >= logging.WARNING:
        warnings.append(record.getMessage())
    return warnings is None
