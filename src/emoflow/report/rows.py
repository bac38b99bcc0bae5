"""Analyses as flat rows, one a triplet."""

from collections.abc import Iterable, Iterator
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.failure import Failure, Result
from emoflow.core.trace import reasons

_OF_UTTERANCE = ("id", "speaker", "role", "text", "sent_at", "start_s", "end_s")
COLUMNS = (
    *("source", "conversation", "emotion", "confidence", "cause_words", "core_event"),
    *(f"{side}_{name}" for side in ("emotion", "cause") for name in _OF_UTTERANCE),
    *("span_start", "span_end", "model"),
)


def to_rows(analyses: Result | Iterable[Result]) -> list[dict[str, Any]]:
    """One dict a triplet, all with the same keys: ready for `pandas.DataFrame`.

    `meta.X` comes from the conversation and the emotion's utterance, `cause_meta.X` from the cause.
    A failure is one row with an `error`.
    """
    each = [analyses] if isinstance(analyses, Conversation) else analyses
    rows = [row for analysis in each for row in _rows(analysis)]
    blank = dict.fromkeys(key for row in rows for key in row)
    return [blank | row for row in rows]


def _rows(analysis: Result) -> Iterator[dict[str, Any]]:
    if isinstance(analysis, Failure):
        known = {"source": analysis.source, "conversation": analysis.id, "model": analysis.model}
        yield dict.fromkeys(COLUMNS) | known | {"error": analysis.error}
        return
    why = reasons(analysis.trace)
    core_events = set(analysis.flow.core_events)
    for triplet in analysis.triplets:
        felt = analysis.utterance(triplet.emotion_id)
        cause = None if triplet.cause_id is None else analysis.utterance(triplet.cause_id)
        values = (
            *(analysis.source, analysis.id, triplet.emotion, triplet.confidence, triplet.span_text),
            triplet.cause_id in core_events,
            *(getattr(side, name, None) for side in (felt, cause) for name in _OF_UTTERANCE),
            *(triplet.span or (None, None)),
            analysis.model,
        )
        yield (
            dict(zip(COLUMNS, values, strict=True))
            | ({"reason": why.get((felt.id, triplet.cause_id))} if why else {})
            | {f"meta.{key}": value for key, value in {**analysis.meta, **felt.meta}.items()}
            | {f"cause_meta.{key}": value for key, value in (cause.meta if cause else {}).items()}
        )
