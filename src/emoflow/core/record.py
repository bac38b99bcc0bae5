"""The record: a conversation or an analysis as one JSON object. See docs/records.md."""

from collections.abc import Mapping, Sequence
from typing import Any

from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance, content_id
from emoflow.core.emotions import FEELINGS, LABELS, parse_label
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.core.fields import expect, optional, optional_name, other_keys, required
from emoflow.core.flow import Flow
from emoflow.core.spans import Span, locate

SCHEMA = 1

_NOTES = ("trace", "review", "error")
_RECORD_KEYS = ("schema", "id", "source", "model", "meta", "utterances", "triplets", "flow")
_UTTERANCE_OPTIONS = (
    "emotion",
    "confidence",
    "role",
    "start_s",
    "end_s",
    "sent_at",
    "cues",
    "meta",
)
_TRIPLET_OPTIONS = ("span_text", "confidence")


def to_record(conversation: Conversation) -> dict[str, Any]:
    """The conversation or analysis as a dict that is ready for `json.dumps`."""
    record: dict[str, Any] = {
        "schema": SCHEMA,
        "id": conversation.id,
        **_present(conversation, ("source", "model")),
        "meta": dict(conversation.meta),
        "utterances": [
            {"id": u.id, "speaker": u.speaker, "text": u.text}
            | _present(u, _UTTERANCE_OPTIONS)
            | ({"feeling": u.feeling} if u.feeling else {})
            | ({"scores": dict(u.scores)} if u.scores else {})
            | ({"skip": [list(span) for span in u.skip]} if u.skip else {})
            | dict(u.extra)
            for u in conversation.utterances
        ],
    }
    if isinstance(conversation, Analysis):
        record["triplets"] = [
            {"emotion_id": t.emotion_id, "cause_id": t.cause_id, "emotion": t.emotion}
            | ({"span": list(t.span)} if t.span else {})
            | _present(t, _TRIPLET_OPTIONS)
            | dict(t.extra)
            for t in conversation.triplets
        ]
        record["flow"] = _flow_record(conversation.flow)
    return record | _present(conversation, _NOTES) | dict(conversation.extra)


def from_record(record: Mapping[str, Any]) -> Conversation:
    """Check and read a record. One with `triplets` comes back as an Analysis."""
    record = expect(dict(record) if isinstance(record, Mapping) else record, dict, "the record")
    schema = optional(record, "schema", int)
    if schema not in (None, SCHEMA):
        raise InputError(f"this emoflow reads schema {SCHEMA}, not {schema}; upgrade emoflow")
    utterances = []
    for position, fields in enumerate(required(record, "utterances", list), 1):
        with error_context(f"utterance {position}"):
            utterances.append(_utterance(expect(fields, dict, "it"), position))
    common: dict[str, Any] = {
        "id": optional_name(record, "id") or content_id(utterances),
        "source": optional(record, "source", str),
        "model": optional(record, "model", str),
        "meta": optional(record, "meta", dict) or {},
        "utterances": tuple(utterances),
        "extra": other_keys(record, *_RECORD_KEYS, *_NOTES),
        **{key: record.get(key) for key in _NOTES},
    }
    conversation = Conversation(**common)
    entries = optional(record, "triplets", list)
    if entries is None:
        return conversation
    if conversation.error is not None:
        raise InputError('the record has both "error" and "triplets"; remove one')
    triplets = []
    for position, fields in enumerate(entries, 1):
        with error_context(f"triplet {position}"):
            triplets.append(_triplet(expect(fields, dict, "it"), conversation))
    return Analysis(**common, triplets=tuple(triplets))


def quoted_span(cause: Utterance, quote: str) -> Span:
    """Where a span that is given as text lies in its cause."""
    span = locate(cause.text, quote)
    if span is None:
        raise InputError(f"the cause's words are not in utterance {cause.id}; quote them exactly")
    return span


def _present(item: object, keys: Sequence[str]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(item, key)) not in (None, {})}


def _flow_record(flow: Flow) -> dict[str, Any]:
    return {
        "shifts": [
            {"from_id": s.from_id, "to_id": s.to_id, "from": s.from_emotion, "to": s.to_emotion}
            for s in flow.shifts
        ],
        "core_events": list(flow.core_events),
        "segments": [segment._asdict() for segment in flow.segments],
    }


def _utterance(fields: Mapping[str, Any], position: int) -> Utterance:
    given_id, emotion = optional(fields, "id", int), optional(fields, "emotion", str)
    finer = _finer_labels(fields)
    return Utterance(
        id=position if given_id is None else given_id,
        speaker=optional_name(fields, "speaker"),
        text=required(fields, "text", str),
        emotion=None if emotion is None else parse_label(emotion),
        confidence=_confidence(fields),
        role=optional(fields, "role", str),
        start_s=optional(fields, "start_s", float),
        end_s=optional(fields, "end_s", float),
        sent_at=optional(fields, "sent_at", str),
        skip=tuple(_span(bounds, "skip") for bounds in optional(fields, "skip", list) or ()),
        cues=optional(fields, "cues", dict) or {},
        meta=optional(fields, "meta", dict) or {},
        extra=other_keys(fields, "id", "speaker", "text", "skip", *_UTTERANCE_OPTIONS, *finer),
        **finer,
    )


def _finer_labels(fields: Mapping[str, Any]) -> dict[str, Any]:
    """`feeling` and `scores`, where they have our form.

    An older record may hold a user's own values under these keys. Those stay as unknown keys do.
    """
    feeling, scores = fields.get("feeling"), fields.get("scores")
    found: dict[str, Any] = {}
    if isinstance(feeling, str) and feeling in FEELINGS:
        found["feeling"] = feeling
    has_each_label = isinstance(scores, dict) and scores.keys() == set(LABELS)
    if has_each_label and all(map(_is_share, fields["scores"].values())):
        found["scores"] = scores
    return found


def _is_share(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value <= 1


def _triplet(fields: Mapping[str, Any], conversation: Conversation) -> Triplet:
    if "cause_id" not in fields:
        raise InputError('"cause_id" is missing; give an id, or null for a cause outside the text')
    cause_id, quote = optional(fields, "cause_id", int), optional(fields, "span_text", str)
    span = None
    if fields.get("span") is not None:
        span = _span(fields["span"], "span")
    elif quote and cause_id is not None:
        span, quote = quoted_span(conversation.utterance(cause_id), quote), None
    return Triplet(
        emotion_id=required(fields, "emotion_id", int),
        cause_id=cause_id,
        emotion=parse_label(required(fields, "emotion", str)),
        span=span,
        span_text=quote,
        confidence=_confidence(fields),
        extra=other_keys(fields, "emotion_id", "cause_id", "emotion", "span", *_TRIPLET_OPTIONS),
    )


def _span(bounds: Any, key: str) -> Span:
    if len(expect(bounds, list, f'a range in "{key}"')) != len(Span._fields):
        raise InputError(f'a range in "{key}" is {short_repr(bounds)}; make it [start, end]')
    return Span(*(expect(bound, int, f'an end of "{key}"') for bound in bounds))


def _confidence(fields: Mapping[str, Any]) -> float | None:
    confidence = optional(fields, "confidence", float)
    if confidence is not None and not 0 <= confidence <= 1:
        raise InputError(f'"confidence" is {short_repr(confidence)}; give a number from 0 to 1')
    return confidence
