"""What every model family offers, so that nothing downstream knows which one ran."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from emoflow.core.conversation import Analysis, Conversation


class Analyzer(Protocol):
    @property
    def name(self) -> str:
        """The `model` of the records it writes, such as `base-en@3f9c1a`."""

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Analysis]:
        """One analysis a conversation, in order, each independent of the others."""
