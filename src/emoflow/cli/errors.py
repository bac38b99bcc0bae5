"""The errors that only a command line has."""

import logging

from emoflow.core.errors import EmoflowError, InputError

log = logging.getLogger(__name__)


class WrongCallError(EmoflowError):
    """The arguments ask for something that cannot be done."""


class ReportedError(EmoflowError):
    """The command failed, and has already said why."""


class Faults:
    """Lists each bad file or record as it is found."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: InputError) -> None:
        self.count += 1
        log.error("%s", error)

    def __str__(self) -> str:
        return f"files or records that were refused, as listed above: {self.count:,}"
