"""The interface of every model family, so that other code does not depend on which one ran."""

from collections.abc import Iterable, Iterator
from typing import Protocol, runtime_checkable

from emoflow.core.conversation import Conversation, Label, Triplet, Utterance
from emoflow.core.failure import Result


class Analyzer(Protocol):
    @property
    def name(self) -> str:
        """The `model` of the records it writes, such as `talk-en@3f9c1a+int8`."""

    def analyze(self, conversations: Iterable[Conversation]) -> Iterator[Result]:
        """One result for each conversation, in order. No result depends on another conversation.

        An encoder always returns an Analysis. Only an LLM can return a Failure.
        """


class TurnReader(Protocol):
    """Reads one conversation, a turn at a time. Its time and memory do not grow with the length."""

    def read(self, utterance: Utterance) -> tuple[Label, list[Triplet]]:
        """The next turn's label and causes. Each triplet has its `span_text`."""


@runtime_checkable
class LiveAnalyzer(Analyzer, Protocol):
    def turn_reader(self) -> TurnReader:
        """A reader for a new conversation. Different readers may run in different threads."""


class SpanFinder(Protocol):
    @property
    def name(self) -> str: ...

    def with_spans(self, results: Iterable[Result]) -> Iterator[Result]:
        """The same results, with a span added to each triplet: the words of its cause."""
