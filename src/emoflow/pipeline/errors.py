"""The errors of a whole run, and the count of the input that it skipped."""

import logging

from emoflow.core.errors import EmoflowError, InputError

log = logging.getLogger(__name__)


class UsageError(EmoflowError):
    """The arguments ask for something that cannot be done."""


class AlreadyReportedError(EmoflowError):
    """The run failed, and the log already says why."""


class TooLargeError(InputError):
    """An upload is over its size limit."""

    @classmethod
    def over(cls, limit: int, unit: str = "bytes") -> "TooLargeError":
        return cls(
            f"the body is over the limit of {limit:,} {unit}; split it, or use `emoflow analyze`"
        )


class FaultLog:
    """Logs each bad file or record as it is found, and counts them."""

    def __init__(self) -> None:
        self.count = 0

    def add(self, error: InputError) -> None:
        self.count += 1
        log.error("%s", error)

    @property
    def message(self) -> str:
        return f"files or records that were refused, as listed above: {self.count:,}"
