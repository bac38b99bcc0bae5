"""The labels of one conversation in the form that the metrics compare."""

from dataclasses import dataclass
from typing import NamedTuple

from emoflow.core.conversation import Analysis
from emoflow.core.matching import Link
from emoflow.core.spans import to_word_range


class WordSpan(NamedTuple):
    """A link with its cause as a half-open range of whitespace tokens."""

    link: Link
    first: int
    stop: int

    @property
    def length(self) -> int:
        return self.stop - self.first


@dataclass(frozen=True, slots=True)
class Answer:
    links: tuple[Link, ...]
    spans: tuple[WordSpan, ...] = ()
    """The most confident first."""
    emotions: tuple[str, ...] | None = None
    """One label an utterance; None where only the links say who felt what."""

    @classmethod
    def missing(cls, utterance_count: int) -> "Answer":
        """A failure, which gets no credit even for the neutral utterances."""
        return cls((), emotions=("",) * utterance_count)

    @property
    def is_missing(self) -> bool:
        return self.emotions is not None and not any(self.emotions)

    @classmethod
    def of(cls, analysis: Analysis) -> "Answer":
        links, spans = [], []
        for triplet in analysis.triplets:
            if triplet.cause_id is None:
                continue
            links.append(Link(triplet.emotion_id, triplet.cause_id, triplet.emotion))
            if triplet.span:
                words = to_word_range(analysis.utterance(triplet.cause_id).text, triplet.span)
                spans.append((triplet.confidence or 0, WordSpan(links[-1], *words)))
        spans.sort(key=lambda scored: -scored[0])
        return cls(tuple(links), tuple(span for _, span in spans), analysis.emotions)


def links_of(analysis: Analysis) -> list[Link]:
    """Each link once, in order: what an LLM is to answer."""
    return sorted(set(Answer.of(analysis).links))
