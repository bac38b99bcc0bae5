"""Analyses as flat rows: one for each triplet, turn or conversation."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from emoflow.core import limits, schema
from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance
from emoflow.core.emotions import EMOTIONS, NEGATIVE, matching_feeling
from emoflow.core.errors import InputError, short_repr
from emoflow.core.failure import Failure, Result
from emoflow.core.fields import without_nan
from emoflow.core.quotes import quote, shorten
from emoflow.core.trace import reasons
from emoflow.core.triage import counted_turns, upset_of

log = logging.getLogger(__name__)

Row = dict[str, Any]

_POSITIONS = {f.sheet_position: f.name for f in schema.UTTERANCE if f.sheet_position}
_UTTERANCE_FIELDS = [_POSITIONS[position] for position in sorted(_POSITIONS)]
_UPSET_DIGITS = 4


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    """The columns that it always has, in order. Any others follow them."""
    build_rows: Callable[[Result], Iterable[Row]]

    def rows(self, result: Result) -> Iterator[Row]:
        """The rows of one conversation. A row may lack a column in which it has no value."""
        common = {"source": result.source, "conversation": result.id, "model": result.model}
        if isinstance(result, Failure):
            common["error"] = result.error
        cells = _CellValues()
        for row in self.build_rows(result):
            yield {name: cells.prepare(value) for name, value in (common | row).items()}
        if cells.shortened:
            log.warning(
                "conversation %s repeats a long text in many rows, so its later copies are"
                " shortened (%d cells)",
                short_repr(result.id),
                cells.shortened,
            )

    def header(self, rows: Iterable[Row]) -> list[str]:
        """`columns`, then every other key of the rows in the order in which it first appears."""
        names = dict.fromkeys(self.columns)
        for row in rows:
            names |= dict.fromkeys(row)
        return list(names)


class _CellValues:
    """Removes NaN, and shortens a long value once a conversation's rows have held it often.

    Otherwise a table would grow with the length of a text times the number of its rows.
    """

    def __init__(self) -> None:
        self.shortened = 0
        self._copies: Counter[str] = Counter()
        self._encoded_by_id: dict[int, tuple[Any, str]] = {}

    def prepare(self, value: Any) -> Any:
        if isinstance(value, list | dict):
            value, text = self._encode(value)
        elif isinstance(value, str):
            text = value
        else:
            return without_nan(value)
        if len(text) <= limits.LONG_TEXT_CHARS:
            return value
        self._copies[text] += 1
        if self._copies[text] <= limits.LONG_TEXT_COPIES:
            return value
        self.shortened += 1
        return shorten(text, limits.LONG_TEXT_CHARS)

    def _encode(self, value: Any) -> tuple[Any, str]:
        """Only once for each object. The conversation keeps it alive, so its id is not reused."""
        if id(value) not in self._encoded_by_id:
            finite = without_nan(value)
            text = json.dumps(finite, ensure_ascii=False, skipkeys=True, default=str)
            self._encoded_by_id[id(value)] = finite, text
        return self._encoded_by_id[id(value)]


def _triplet_rows(result: Result) -> Iterator[Row]:
    if isinstance(result, Failure):
        yield {}
        return
    reason_by_pair = reasons(result.trace)
    core_events = set(result.flow.core_events)
    for triplet in result.triplets:
        utterance = result.utterance(triplet.emotion_id)
        row: Row = {
            "emotion": triplet.emotion,
            "feeling": matching_feeling(utterance.feeling, triplet.emotion),
            "confidence": triplet.confidence,
            "cause_words": _cause_words(result, triplet),
            "core_event": triplet.cause_id in core_events,
            **_utterance_cells(utterance, "emotion_"),
        }
        if triplet.span:
            row["span_start"], row["span_end"] = triplet.span
        if reason_by_pair:
            row["reason"] = reason_by_pair.get((triplet.emotion_id, triplet.cause_id))
        row |= _meta_cells(result, utterance)
        if triplet.cause_id is not None:
            cause = result.utterance(triplet.cause_id)
            row |= _utterance_cells(cause, "cause_")
            row |= {f"cause_meta.{key}": value for key, value in cause.meta.items()}
        yield row


def _turn_rows(result: Result) -> Iterator[Row]:
    rows = (_utterance_cells(turn) | _meta_cells(result, turn) for turn in result.utterances)
    if isinstance(result, Failure):
        yield from rows
        return
    by_confidence = sorted(result.triplets, key=lambda triplet: triplet.confidence or 0)
    likeliest = {t.emotion_id: t for t in by_confidence if t.cause_id is not None}
    rank_by_id = {
        id: rank
        for rank, moment in enumerate(result.moments, 1)
        for id in range(moment.first, moment.last + 1)
    }
    for row, turn, emotion in zip(rows, result.utterances, result.emotions, strict=True):
        row |= {
            "emotion": emotion,
            "feeling": matching_feeling(turn.feeling, emotion),
            "confidence": turn.confidence,
            "upset": round(upset_of(turn, emotion), _UPSET_DIGITS),
            "moment": rank_by_id.get(turn.id),
        }
        if triplet := likeliest.get(turn.id):
            row |= {"cause_id": triplet.cause_id, "cause_words": _cause_words(result, triplet)}
        yield row


def _conversation_rows(result: Result) -> Iterator[Row]:
    row: Row = {
        "turns": len(result.utterances),
        "speakers": "; ".join(dict.fromkeys(filter(None, result.speakers))) or None,
        "sent_at": next((turn.sent_at for turn in result.utterances if turn.sent_at), None),
    }
    if isinstance(result, Analysis):
        row |= _triage_cells(result)
    yield row | _merged_meta_cells(result)


def _triage_cells(analysis: Analysis) -> Row:
    triage, emotions = analysis.triage, analysis.emotions
    counts = Counter(emotions[turn.id - 1] for turn in counted_turns(analysis.utterances))
    cells: Row = {
        "score": triage.score,
        "ending": triage.ending,
        "first_id": triage.first_id,
        "peak_id": triage.peak_id,
        "upset_turns": sum(counts[emotion] for emotion in NEGATIVE),
        **{f"{emotion}_turns": counts[emotion] for emotion in EMOTIONS},
    }
    if triage.reason:
        cells["reason_id"], cells["reason"] = triage.reason
    if triage.peak_id:
        peak, emotion = analysis.utterance(triage.peak_id), emotions[triage.peak_id - 1]
        feeling = matching_feeling(peak.feeling, emotion)
        cells |= {"emotion": emotion, "feeling": feeling, "peak_text": peak.text}
    return cells


def _merged_meta_cells(conversation: Conversation) -> Row:
    """A table's other columns are stored with its turns. Values that differ are listed in order."""
    values_by_key: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for meta in (conversation.meta, *(turn.meta for turn in conversation.utterances)):
        for key, given in meta.items():
            values = values_by_key[key]
            if (value := without_nan(given)) not in (None, ""):
                values.setdefault(str(value), value)
    return {
        f"meta.{key}": "; ".join(values) if len(values) > 1 else next(iter(values.values()), None)
        for key, values in values_by_key.items()
    }


def _meta_cells(conversation: Conversation, utterance: Utterance) -> Row:
    return {f"meta.{key}": value for key, value in {**conversation.meta, **utterance.meta}.items()}


def _utterance_cells(utterance: Utterance, prefix: str = "") -> Row:
    return {f"{prefix}{name}": getattr(utterance, name) for name in _UTTERANCE_FIELDS}


def _cause_words(analysis: Analysis, triplet: Triplet) -> str | None:
    if triplet.span_text is None and triplet.span and triplet.cause_id:
        return quote(analysis.utterance(triplet.cause_id), triplet.span, limits.LONG_TEXT_CHARS)
    return triplet.span_text


TABLES = {
    "triplets": Table(
        (
            *("source", "conversation", "emotion", "confidence", "cause_words", "core_event"),
            *(f"emotion_{name}" for name in _UTTERANCE_FIELDS),
            *(f"cause_{name}" for name in _UTTERANCE_FIELDS),
            *("span_start", "span_end", "model", "feeling"),
        ),
        _triplet_rows,
    ),
    "turns": Table(
        (
            *("source", "conversation", *_UTTERANCE_FIELDS, "emotion", "feeling", "confidence"),
            *("upset", "cause_id", "cause_words", "moment", "model"),
        ),
        _turn_rows,
    ),
    "conversations": Table(
        (
            *("source", "conversation", "score", "ending", "reason", "reason_id", "first_id"),
            *("peak_id", "emotion", "feeling", "peak_text", "turns", "upset_turns"),
            *(f"{emotion}_turns" for emotion in EMOTIONS),
            *("speakers", "sent_at", "model"),
        ),
        _conversation_rows,
    ),
}
DEFAULT_TABLE = "triplets"


def to_rows(results: Iterable[Result], per: str) -> list[Row]:
    """Every dict has the same keys. `per` is a name in TABLES, with or without its final s."""
    table = TABLES.get(f"{per}s") or TABLES.get(str(per))
    if table is None:
        raise InputError(f'`per` is {short_repr(per)}; use "triplet", "turn" or "conversation"')
    rows = [row for result in results for row in table.rows(result)]
    empty_row = dict.fromkeys(table.header(rows))
    return [empty_row | row for row in rows]
