"""The emotion and the change that a trace must give each turn, according to the gold triplets."""

from collections.abc import Iterator
from typing import NamedTuple

from emoflow.core.answer import Answer
from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.core.matching import flow_of, states_of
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
    """The states and edges that the rewards use, so SFT teaches nothing that GRPO punishes.

    A turn that is in no triplet is neutral here, whatever its own label is.
    """
    links = Answer.of(gold).links
    flow = flow_of(gold.speakers, links)
    state_before = {edge.to_id: edge.from_emotion for edge in (*flow.shifts, *flow.stable)}
    states = states_of(links, len(gold.utterances))
    for utterance, state in zip(gold.utterances, states, strict=True):
        yield ExpectedEntry(utterance, state_before.get(utterance.id, NEUTRAL), state)
