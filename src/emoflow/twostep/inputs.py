"""Each step's input: a first sequence about one utterance, then a part of the conversation."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from emoflow.core.conversation import Conversation
from emoflow.encoder.pieces import Piece, Vocabulary
from emoflow.twostep.manifest import ClassifierLayout, ExtractorLayout

# A trained model depends on these words.
_BEFORE, _AFTER = 'Someone says "', '" What is the cause of their {emotion}?'
# The most that a backbone adds around two sequences.
_SPECIAL_TOKENS = 4


class SequencePair(NamedTuple):
    first: list[int]
    second: list[int]
    start: int = 0
    """Where `second` begins among the conversation's tokens."""


class ConversationTokens:
    """A conversation's utterances end to end, with no speakers, as the paper joins them."""

    def __init__(self, conversation: Conversation, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        pieces = list(vocabulary.pieces(conversation.utterances, max_tokens=2**31))
        self.pieces: dict[int, Piece] = {piece.utterance.id: piece for piece in pieces}
        """By utterance id. A blank utterance has none."""
        edges = [0, *accumulate(len(piece.ids) for piece in pieces)]
        self.token_ranges = {id: range(*edges[n : n + 2]) for n, id in enumerate(self.pieces)}
        self.ids: list[int] = [id for piece in pieces for id in piece.ids.tolist()]
        self.utterance_ids = np.repeat(list(self.pieces), np.diff(edges))
        """The utterance id of each token."""

    def for_classifier(self, id: int, layout: ClassifierLayout) -> SequencePair:
        """The utterance, then as much of the conversation around it as fits."""
        own, room = self.token_ranges[id], layout.max_tokens - _SPECIAL_TOKENS
        first = self.ids[own.start : min(own.stop, own.start + room)]
        room = room - len(first) if layout.context else 0
        # What led up to an utterance says more than what follows it.
        stop = min(own.stop + max(room - len(own), 0) // 4, len(self.ids))
        start = max(stop - room, 0)
        return SequencePair(first, self.ids[start : start + room], start)

    def for_extractor(
        self, id: int, emotion: str, layout: ExtractorLayout
    ) -> Iterator[SequencePair]:
        """The question with each window of the text in reach. Windows overlap by a third."""
        own, words = self.token_ranges[id], self._vocabulary.ids
        quoted = self.ids[own.start : min(own.stop, own.start + layout.max_tokens // 4)]
        question = [*words(_BEFORE), *quoted, *words(_AFTER.format(emotion=emotion))]
        question = question[-(layout.max_tokens // 2) :]
        room = layout.max_tokens - _SPECIAL_TOKENS - len(question)
        after = layout.reach_tokens if layout.context == "full" else 0
        first, stop = max(own.start - layout.reach_tokens, 0), min(own.stop + after, len(self.ids))
        last = max(stop - room, first)
        for start in (*range(first, last, room - room // 3), last):
            yield SequencePair(question, self.ids[start : min(start + room, stop)], start)
