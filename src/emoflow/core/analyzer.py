"""What every model family offers, so that nothing downstream knows which one ran."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from emoflow.core.conversation import Conversation
from emoflow.core.failure import Result


class Analyzer(Protocol):
    @property
    def name(self) -> str:
        """The `model` of the records it writes, such as `talk-en@3f9c1a+int8`."""

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Result]:
        """One result a conversation, in order, each independent of the others.

        An encoder always gives an Analysis. Only an LLM can give a Failure.
        """


class SpanFinder(Protocol):
    @property
    def name(self) -> str: ...

    def with_spans(self, results: Iterable[Result]) -> Iterator[Result]:
        """The same results, with each triplet's words found within its cause."""
