"""What the gold labels say that a trace must say of each turn."""

from collections.abc import Iterator
from typing import NamedTuple

from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.core.trace import MAINTENANCE, SHIFT


class Step(NamedTuple):
    utterance: Utterance
    before: str
    """The speaker's last label. A first turn, and one of an unknown speaker, follow neutral."""
    emotion: str

    @property
    def change(self) -> str:
        return MAINTENANCE if self.before == self.emotion else SHIFT

    @property
    def change_in_words(self) -> str:
        return f"{self.change} {'from' if self.change == SHIFT else 'of'} {self.before}"


def steps(gold: Analysis) -> Iterator[Step]:
    """From the utterances' labels, since some emotions have no triplet."""
    last: dict[str | None, str] = {}
    for utterance, emotion in zip(gold.utterances, gold.emotions, strict=True):
        yield Step(utterance, last.get(utterance.speaker, NEUTRAL), emotion)
        if utterance.speaker is not None:
            last[utterance.speaker] = emotion
