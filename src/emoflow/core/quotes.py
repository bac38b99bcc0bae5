"""Short quotes of users' text, for the places that may repeat a text many times."""

from emoflow.core.conversation import Utterance
from emoflow.core.spans import Span


def shorten(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else f"{text[:max_chars]}…"


def quote(turn: Utterance, span: Span | None, max_chars: int) -> str:
    """The words in `span`, or the whole turn without one. The cost does not grow with the turn."""
    start, end = span or (0, len(turn.text))
    return shorten(turn.text[start : min(end, start + max_chars + 1)], max_chars)
