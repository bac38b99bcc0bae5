"""Masking names, addresses and numbers. A text keeps its length, so its spans stay valid."""

import re
from collections.abc import Sequence
from dataclasses import replace

from emoflow.chat.pool import map_in_order
from emoflow.core.conversation import Analysis, Conversation, Utterance
from emoflow.core.spans import blank_out
from emoflow.models.sessions import core_count
from emoflow.summary.identifiers import find_identifiers
from emoflow.summary.people import NameFinder, fold, is_role

MASK = "•"

_PERIOD = re.compile(r"20\d\d(?:-\d\d){0,2}|20\d\d[- ]?[QW]\d\d?|Q\d[- ]?20\d\d")


class Redactor:
    def __init__(self, speakers: Sequence[str]) -> None:
        """`speakers` are those of all conversations, in the order in which they first speak."""
        self._names = NameFinder(speakers)
        people = dict.fromkeys(fold(speaker) for speaker in speakers if not is_role(speaker))
        self._aliases = {name: f"Speaker {number}" for number, name in enumerate(people, 1)}

    def known_names(self, conversation: Conversation) -> frozenset[str]:
        """What `mask` needs to know of the rest of a turn's conversation."""
        speakers = filter(None, set(conversation.speakers))
        return self._names.known_names(speakers, (turn.text for turn in conversation.utterances))

    def mask(self, text: str, known_names: frozenset[str] = frozenset()) -> str:
        characters = list(text)
        for start, end in (*find_identifiers(text), *self._names.find(text, known_names)):
            characters[start:end] = (c if c.isspace() else MASK for c in text[start:end])
        return "".join(characters)

    def mask_turn(self, turn: Utterance, known_names: frozenset[str]) -> str:
        """The ranges that no model reads are removed: most are signatures and quoted mail."""
        return self.mask(blank_out(turn.text, turn.skip), known_names)

    def is_private(self, label: str) -> bool:
        """Whether a role, or a value of a column, may identify someone."""
        if _PERIOD.fullmatch(label):
            return False
        return any(find_identifiers(label)) or self._names.is_in_label(label)

    def alias(self, speaker: str) -> str:
        """The same for a speaker in every conversation."""
        return speaker if is_role(speaker) else self._aliases.get(fold(speaker), "Speaker")

    def role(self, role: str) -> str:
        return MASK * len(role) if self.is_private(role) else role

    def analysis(self, original: Analysis, number: int) -> Analysis:
        """Built only from the safe fields: ids, file names, cues and reasoning may name people."""
        known_names = self.known_names(original)

        def redact(turn: Utterance) -> Utterance:
            return Utterance(
                id=turn.id,
                speaker=turn.speaker and self.alias(turn.speaker),
                text=self.mask_turn(turn, known_names),
                emotion=turn.emotion,
                confidence=turn.confidence,
                feeling=turn.feeling,
                scores=turn.scores,
                role=turn.role and self.role(turn.role),
                start_s=turn.start_s,
                sent_at=turn.sent_at,
                skip=turn.skip,
            )

        return Analysis(
            id=conversation_alias(number),
            model=original.model,
            utterances=tuple(map_in_order(redact, original.utterances, core_count())),
            triplets=tuple(replace(t, span_text=None, extra={}) for t in original.triplets),
        )


def conversation_alias(number: int) -> str:
    return f"conversation {number + 1}"
