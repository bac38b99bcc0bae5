"""Shared by the speech services: sort timed fragments and turn them into a conversation."""

from collections.abc import Iterable, Iterator

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, Message, to_conversation
from emoflow.formats.sentences import join_sentences


def fragment(
    speaker: str | int | None, text: str | None, start_s: float | None, end_s: float | None
) -> Message:
    """Services number speakers from 0, so only None means an unknown speaker."""
    name = None if speaker is None else str(speaker)
    return Message(name, (text or "").strip(), start_s=start_s, end_s=end_s)


def from_milliseconds(count: float | None) -> float | None:
    return None if count is None else count / 1000


def speech_to_conversation(
    fragments: Iterable[Message], document: Document, id: str | None = None, *, join: bool = True
) -> Iterator[Conversation]:
    """With `join`, fragments are joined into sentences. Without it, each is a whole turn."""
    kept = []
    for message in fragments:
        if message.text:
            kept.append(message)
        else:
            document.leave_out(EMPTY)
    if all(message.start_s is not None for message in kept):
        kept.sort(key=lambda message: message.start_s or 0)
    return to_conversation(join_sentences(kept) if join else kept, id)
