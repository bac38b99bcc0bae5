"""The exceptions that emoflow raises. Each message gives the place, the problem and the fix."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class EmoflowError(Exception):
    """The base class of every error that emoflow raises on purpose."""


class InputError(EmoflowError):
    """A conversation, a label, a recipe or the file that holds one was refused."""


class ModelError(EmoflowError):
    """A model could not be found, downloaded or loaded."""


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Put `place` before the message of any InputError that is raised inside the block."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def short_repr(value: object, width: int = 40) -> str:
    """A value for an error message: escaped, and short enough for one line."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def short_list(items: Sequence[object], max_items: int = 5) -> str:
    """The first few items, and how many more there are."""
    more = f" and {len(items) - max_items:,} more" if len(items) > max_items else ""
    return ", ".join(map(str, items[:max_items])) + more


def first_line(error: BaseException) -> str:
    """The first line of a library's error message, to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
