"""Join the short fragments of captions and speech services into sentences."""

import re
from collections.abc import Iterable

from emoflow.formats.messages import Message

_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’»)\]\s]{0,4}$")
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof)\.$")
_MAX_PAUSE_S = 2.0
# Without this limit, a transcript with no punctuation would be one endless sentence.
_MAX_SENTENCE_CHARS = 400


def join_sentences(fragments: Iterable[Message | None]) -> list[Message]:
    """Add each fragment to its speaker's unfinished sentence, even if another spoke in between.

    A None marks a change of voice. Fragments of unknown speakers are not joined across it.
    """
    joined: list[Message] = []
    unfinished: dict[str | None, Message] = {}
    for fragment in fragments:
        if fragment is None or fragment.speaker is not None:
            unfinished.pop(None, None)
        if fragment is None:
            continue
        current = unfinished.pop(fragment.speaker, None)
        if current and _continues(current, fragment):
            current.text += f" {fragment.text}"
            current.end_s = fragment.end_s
        else:
            current = fragment
            joined.append(current)
        ending = current.text[-8:]
        if _TITLE.search(ending) or not _SENTENCE_END.search(ending):
            unfinished[fragment.speaker] = current
    return joined


def _continues(current: Message, fragment: Message) -> bool:
    if len(current.text) > _MAX_SENTENCE_CHARS:
        return False
    if current.end_s is None or fragment.start_s is None:
        return True
    return fragment.start_s - current.end_s <= _MAX_PAUSE_S
