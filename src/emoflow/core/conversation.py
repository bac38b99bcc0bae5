"""Conversations, and analyses: conversations with their emotions and causes."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from emoflow.core import limits
from emoflow.core.emotions import EMOTIONS, FEELINGS, LABELS, NEGATIVE, NEUTRAL
from emoflow.core.errors import InputError, short_repr
from emoflow.core.flow import Flow, build_flow
from emoflow.core.moments import Moment, find_moments
from emoflow.core.spans import Span
from emoflow.core.triage import Triage, build_triage


class Label(NamedTuple):
    """What a model predicts for one utterance. `Label()` means no prediction."""

    emotion: str | None = None
    confidence: float | None = None
    feeling: str | None = None
    scores: Mapping[str, float] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Utterance:
    id: int
    speaker: str | None = None
    text: str
    emotion: str | None = None
    confidence: float | None = None
    feeling: str | None = None
    """A finer word for the emotion, such as frustration."""
    scores: Mapping[str, float] | None = None
    """A score for each of the seven labels. They add up to 1."""
    role: str | None = None
    start_s: float | None = None
    end_s: float | None = None
    sent_at: str | None = None
    skip: tuple[Span, ...] = ()
    """Ranges of `text` that no model reads: markup, quoted mail, a signature."""
    cues: Mapping[str, Any] = field(default_factory=dict)
    meta: Mapping[str, Any] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Keys of the record that emoflow does not know. They are written back unchanged."""

    def __post_init__(self) -> None:
        limits.check_limit(len(self.text), limits.UTTERANCE_CHARS, "characters in one utterance")
        if self.emotion is not None and self.emotion not in LABELS:
            raise InputError(
                f"emotion is {short_repr(self.emotion)}; use one of {', '.join(LABELS)}"
            )
        if self.feeling is not None and self.feeling not in FEELINGS:
            raise InputError(
                f"feeling is {short_repr(self.feeling)}; use one of {', '.join(FEELINGS)}"
            )
        if not all(math.isfinite(time or 0) for time in (self.start_s, self.end_s)):
            raise InputError("its start or end is not a finite number; correct it")
        bounds = [0, *(bound for span in self.skip for bound in span), len(self.text)]
        if bounds != sorted(bounds):
            raise InputError(
                'the ranges of "skip" overlap or are outside the text; put them in order'
            )

    @property
    def upset(self) -> float:
        """From 0 to 1: the sum of the negative emotions' scores. Without scores, 1 or 0."""
        if self.scores is None:
            return float(self.emotion in NEGATIVE)
        return min(sum(self.scores[emotion] for emotion in NEGATIVE), 1.0)

    def with_label(self, label: Label) -> "Utterance":
        """A copy whose emotion, confidence, feeling and scores all come from `label`."""
        return replace(self, **label._asdict())


@dataclass(frozen=True, slots=True, kw_only=True)
class Triplet:
    """Utterance `emotion_id` shows `emotion` because of utterance `cause_id`."""

    emotion_id: int
    cause_id: int | None
    """None for a cause outside the text."""
    emotion: str
    span: Span | None = None
    span_text: str | None = None
    confidence: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.emotion not in EMOTIONS:
            raise InputError(
                f"a cause is given for {short_repr(self.emotion)};"
                f" only {', '.join(EMOTIONS)} can have a cause"
            )


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    id: str
    utterances: tuple[Utterance, ...]
    source: str | None = None
    model: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)
    trace: Any = None
    review: Any = None
    error: Any = None
    extra: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.utterances:
            raise InputError("the conversation has no utterances; give at least one")
        limits.check_limit(len(self.utterances), limits.UTTERANCES, "utterances in a conversation")
        characters = sum(len(utterance.text) for utterance in self.utterances)
        limits.check_limit(characters, limits.CONVERSATION_CHARS, "characters in a conversation")
        for position, utterance in enumerate(self.utterances, 1):
            if utterance.id != position:
                raise InputError(
                    f"utterance {position} has id {short_repr(utterance.id)};"
                    " number them 1, 2, 3, …"
                )

    @property
    def speakers(self) -> tuple[str | None, ...]:
        """The speaker of each utterance."""
        return tuple(utterance.speaker for utterance in self.utterances)

    def utterance(self, id: int) -> Utterance:
        if not 1 <= id <= len(self.utterances):
            raise InputError(
                f"there is no utterance {id}; use an id from 1 to {len(self.utterances)}"
            )
        return self.utterances[id - 1]


@dataclass(frozen=True, slots=True, kw_only=True)
class Analysis(Conversation):
    """A conversation with labels, whether a model or a person gave them."""

    triplets: tuple[Triplet, ...]

    def __post_init__(self) -> None:
        Conversation.__post_init__(self)
        for triplet in self.triplets:
            self._check_triplet(triplet)
        object.__setattr__(self, "triplets", tuple(self._with_span_texts()))

    def _check_triplet(self, triplet: Triplet) -> None:
        self.utterance(triplet.emotion_id)
        text = "" if triplet.cause_id is None else self.utterance(triplet.cause_id).text
        if triplet.span is None:
            return
        span = Span(*triplet.span)
        if not 0 <= span.start < span.end <= len(text):
            raise InputError(
                f"span {list(span)} is not within the {len(text)} characters of its cause;"
                " give [start, end] with start < end"
            )
        if triplet.span_text is not None and triplet.span_text != span.of(text):
            raise InputError(
                f"span {list(span)} of utterance {triplet.cause_id} does not match its span_text;"
                " correct one of them, or remove one"
            )

    def _with_span_texts(self) -> Iterator[Triplet]:
        """Fill in each `span_text`, but copy only a limited number of long spans from one turn.

        Otherwise memory would grow with the length of a turn times the number of its triplets.
        """
        long_spans: Counter[int] = Counter()
        for triplet in self.triplets:
            if triplet.span is None or triplet.cause_id is None:
                yield triplet
                continue
            span, words = Span(*triplet.span), triplet.span_text
            is_long = span.end - span.start > limits.LONG_TEXT_CHARS
            long_spans[triplet.cause_id] += is_long
            if not is_long or long_spans[triplet.cause_id] <= limits.LONG_TEXT_COPIES:
                words = span.of(self.utterance(triplet.cause_id).text)
            yield replace(triplet, span=span, span_text=words)

    @property
    def emotions(self) -> tuple[str, ...]:
        """Each utterance's own label. Without one, the emotion of its first triplet, or neutral."""
        emotion_by_id = {triplet.emotion_id: triplet.emotion for triplet in reversed(self.triplets)}
        return tuple(u.emotion or emotion_by_id.get(u.id, NEUTRAL) for u in self.utterances)

    @property
    def flow(self) -> Flow:
        """The graph that users see. The scorer builds its own, with emotions from the triplets."""
        pairs = [(t.emotion_id, t.cause_id) for t in self.triplets if t.cause_id is not None]
        return build_flow(self.speakers, self.emotions, pairs)

    @property
    def triage(self) -> Triage:
        """How upset the customers got, where and why, and how it ended."""
        return build_triage(self)

    @property
    def moments(self) -> tuple[Moment, ...]:
        """The few stretches that matter. The weightiest comes first."""
        return find_moments(self)


def build_analysis(
    conversation: Conversation,
    model: str,
    labels: Iterable[Label],
    triplets: Iterable[Triplet],
) -> Analysis:
    """Add a model's labels, one for each utterance, and its triplets to `conversation`.

    Any trace, review or error is dropped, because it was about the previous labels.
    """
    return Analysis(
        id=conversation.id,
        source=conversation.source,
        model=model,
        meta=conversation.meta,
        extra=conversation.extra,
        utterances=tuple(
            utterance.with_label(label)
            for utterance, label in zip(conversation.utterances, labels, strict=True)
        ),
        triplets=tuple(triplets),
    )


def content_id(utterances: Sequence[Utterance]) -> str:
    """An id for a conversation that has none. The same speakers and texts give the same id."""
    content = json.dumps([(utterance.speaker, utterance.text) for utterance in utterances])
    return hashlib.sha256(content.encode()).hexdigest()[:12]
