"""The interface of every model family, so that other code does not depend on which one ran."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from emoflow.core.conversation import Conversation
from emoflow.core.failure import Result


class Analyzer(Protocol):
    @property
    def name(self) -> str:
        """The `model` of the records it writes, such as `talk-en@3f9c1a+int8`."""

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Result]:
        """One result for each conversation, in order. No result depends on another conversation.

        An encoder always returns an Analysis. Only an LLM can return a Failure.
        """


class SpanFinder(Protocol):
    @property
    def name(self) -> str: ...

    def with_spans(self, results: Iterable[Result]) -> Iterator[Result]:
        """The same results, with a span added to each triplet: the words of its cause."""
