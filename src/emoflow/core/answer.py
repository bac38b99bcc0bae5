"""The labels of one conversation in the form that the metrics compare."""

from dataclasses import dataclass
from typing import NamedTuple

from emoflow.core.conversation import Analysis
from emoflow.core.matching import Link
from emoflow.core.spans import to_word_range


class WordSpan(NamedTuple):
    """A link, and the words of its cause as a half-open range of whitespace tokens."""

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
    """Sorted by confidence, highest first."""
    emotions: tuple[str, ...] | None = None
    """One label for each utterance. None if the emotions are known only from the links."""

    @classmethod
    def missing(cls, utterance_count: int) -> "Answer":
        """The answer of a model that failed. It gets no credit, even for neutral utterances."""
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
    """The analysis's links, sorted and without repeats. This is the answer that an LLM learns."""
    return sorted(set(Answer.of(analysis).links))
