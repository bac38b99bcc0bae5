"""Analyses as flat rows, one for each triplet."""

from collections.abc import Iterable, Iterator
from typing import Any

from emoflow.core import schema
from emoflow.core.conversation import Conversation, Utterance
from emoflow.core.failure import Failure, Result
from emoflow.core.trace import reasons

_POSITIONS = {f.sheet_position: f.name for f in schema.UTTERANCE if f.sheet_position}
_UTTERANCE_FIELDS = [_POSITIONS[position] for position in sorted(_POSITIONS)]

COLUMNS = (
    *("source", "conversation", "emotion", "confidence", "cause_words", "core_event"),
    *(f"emotion_{name}" for name in _UTTERANCE_FIELDS),
    *(f"cause_{name}" for name in _UTTERANCE_FIELDS),
    *("span_start", "span_end", "model"),
)
"""The columns that every table has, in order. Any others follow them."""


def to_rows(analyses: Result | Iterable[Result]) -> list[dict[str, Any]]:
    """One dict for each triplet, all with the same keys: ready for `pandas.DataFrame`.

    `meta.X` comes from the conversation and the emotion's utterance, `cause_meta.X` from the cause.
    A failure is one row with an `error`.
    """
    results = [analyses] if isinstance(analyses, Conversation) else analyses
    rows = [row for result in results for row in triplet_rows(result)]
    empty_row = dict.fromkeys(header(rows))
    return [empty_row | row for row in rows]


def header(rows: Iterable[dict[str, Any]]) -> list[str]:
    """`COLUMNS`, then every other key of the rows in the order in which it first appears."""
    names = dict.fromkeys(COLUMNS)
    for row in rows:
        names |= dict.fromkeys(row)
    return list(names)


def triplet_rows(result: Result) -> Iterator[dict[str, Any]]:
    """The rows of one conversation. A row may lack a column in which it has no value."""
    common = {"source": result.source, "conversation": result.id, "model": result.model}
    if isinstance(result, Failure):
        yield common | {"error": result.error}
        return
    reason_by_pair = reasons(result.trace)
    core_events = set(result.flow.core_events)
    for triplet in result.triplets:
        utterance = result.utterance(triplet.emotion_id)
        row: dict[str, Any] = {
            **common,
            "emotion": triplet.emotion,
            "confidence": triplet.confidence,
            "cause_words": triplet.span_text,
            "core_event": triplet.cause_id in core_events,
            **_utterance_cells("emotion", utterance),
        }
        if triplet.span:
            row["span_start"], row["span_end"] = triplet.span
        if reason_by_pair:
            row["reason"] = reason_by_pair.get((triplet.emotion_id, triplet.cause_id))
        row |= {f"meta.{key}": value for key, value in {**result.meta, **utterance.meta}.items()}
        if triplet.cause_id is not None:
            cause = result.utterance(triplet.cause_id)
            row |= _utterance_cells("cause", cause)
            row |= {f"cause_meta.{key}": value for key, value in cause.meta.items()}
        yield row


def _utterance_cells(prefix: str, utterance: Utterance) -> dict[str, Any]:
    return {f"{prefix}_{name}": getattr(utterance, name) for name in _UTTERANCE_FIELDS}
