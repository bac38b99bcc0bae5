"""The exceptions that emoflow raises. Each message gives the place, the problem and the fix."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager


class EmoflowError(Exception):
    """Base of every error that emoflow raises on purpose."""


class InputError(EmoflowError):
    """A conversation, a label, a recipe or the file that holds one was refused."""


class ModelError(EmoflowError):
    """A model could not be found, downloaded or loaded."""


@contextmanager
def error_context(place: str) -> Iterator[None]:
    """Put `place` in front of any InputError raised inside, so that checks need not know it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def short_repr(value: object, width: int = 40) -> str:
    """A value as an error quotes it: escaped, and short enough for one line."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def short_list(items: Sequence[object], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def first_line(error: BaseException) -> str:
    """What a library's error says, short enough to stand inside one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
