"""The emotion and the change that a trace must give each turn, according to the gold labels."""

from collections.abc import Iterator
from typing import NamedTuple

from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.core.trace import MAINTENANCE, SHIFT


class ExpectedEntry(NamedTuple):
    utterance: Utterance
    before: str
    """The speaker's previous emotion. Neutral for a first turn or an unknown speaker."""
    emotion: str

    @property
    def change(self) -> str:
        return MAINTENANCE if self.before == self.emotion else SHIFT

    @property
    def change_in_words(self) -> str:
        return f"{self.change} {'from' if self.change == SHIFT else 'of'} {self.before}"


def expected_entries(gold: Analysis) -> Iterator[ExpectedEntry]:
    """Uses the utterances' labels, not the triplets, because some emotions have no triplet."""
    last_emotion: dict[str | None, str] = {}
    for utterance, emotion in zip(gold.utterances, gold.emotions, strict=True):
        yield ExpectedEntry(utterance, last_emotion.get(utterance.speaker, NEUTRAL), emotion)
        if utterance.speaker is not None:
            last_emotion[utterance.speaker] = emotion
