"""Join the fragments that captions and speech services cut speech into."""

import re
from collections.abc import Iterable

from emoflow.formats.messages import Message

_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’»)\]\s]{0,4}$")
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Dr|Prof)\.$")
_LONGEST_PAUSE_S = 2.0
# Speech that was written down with no punctuation would otherwise never end.
_LONGEST_CHARS = 400


def join_sentences(fragments: Iterable[Message | None]) -> list[Message]:
    """Each fragment continues its speaker's unfinished sentence, even past another's words.

    A None says that the voice changes: speech of unknown speakers is not joined across it.
    """
    joined: list[Message] = []
    unfinished: dict[str | None, Message] = {}
    for fragment in fragments:
        if fragment is None or fragment.speaker is not None:
            unfinished.pop(None, None)
        if fragment is None:
            continue
        current = unfinished.pop(fragment.speaker, None)
        if current and _follows(current, fragment):
            current.text += f" {fragment.text}"
            current.end_s = fragment.end_s
        else:
            current = fragment
            joined.append(current)
        ending = current.text[-8:]
        if _TITLE.search(ending) or not _SENTENCE_END.search(ending):
            unfinished[fragment.speaker] = current
    return joined


def _follows(current: Message, fragment: Message) -> bool:
    if len(current.text) > _LONGEST_CHARS:
        return False
    if current.end_s is None or fragment.start_s is None:
        return True
    return fragment.start_s - current.end_s <= _LONGEST_PAUSE_S
