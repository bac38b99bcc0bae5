"""The error that only a command line can make."""

from emoflow.core.errors import EmoflowError


class WrongCallError(EmoflowError):
    """The arguments ask for something that cannot be done."""
