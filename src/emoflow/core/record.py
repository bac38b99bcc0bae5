"""The record: a conversation or an analysis as one JSON object. `core.schema` lists its fields."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from emoflow.core import limits, schema
from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance, content_id
from emoflow.core.errors import InputError, error_context
from emoflow.core.fields import expect, other_keys, required, without_nan
from emoflow.core.spans import Span, locate


def to_record(conversation: Conversation) -> dict[str, Any]:
    """The conversation or analysis as a dict that is ready for `json.dumps`."""
    analysis = conversation if isinstance(conversation, Analysis) else None
    computed: dict[str, Any] = {
        "schema": schema.VERSION,
        "utterances": list(map(utterance_record, conversation.utterances)),
        "triplets": None,
    }
    if analysis:
        computed["triplets"] = list(map(triplet_record, analysis.triplets))
    for field in schema.RECORD:
        if field.derive:
            computed[field.name] = field.derive(analysis) if analysis else None
    record: dict[str, Any] = without_nan(_write_fields(conversation, schema.RECORD, computed))
    return record


def utterance_record(utterance: Utterance) -> dict[str, Any]:
    return _write_fields(utterance, schema.UTTERANCE, {})


def triplet_record(triplet: Triplet) -> dict[str, Any]:
    return _write_fields(triplet, schema.TRIPLET, {})


def from_record(record: Mapping[str, Any]) -> Conversation:
    """Check and read a record. One with `triplets` comes back as an Analysis."""
    record = expect(dict(record) if isinstance(record, Mapping) else record, dict, "the record")
    values = _read_fields(record, schema.RECORD)
    values.pop("schema", None)
    triplet_objects = values.pop("triplets", None)

    utterances = []
    for position, given in enumerate(values["utterances"], 1):
        with error_context(f"utterance {position}"):
            utterances.append(read_utterance(expect(given, dict, "it"), position))
    values["utterances"] = tuple(utterances)
    values["id"] = values.get("id") or content_id(utterances)
    conversation = Conversation(**values)
    if triplet_objects is None:
        return conversation

    if conversation.error is not None:
        raise InputError('the record has both "error" and "triplets"; remove one')
    return Analysis(**values, triplets=tuple(_read_triplets(triplet_objects, conversation)))


def read_utterance(given: Mapping[str, Any], position: int) -> Utterance:
    arguments = _read_fields(given, schema.UTTERANCE)
    arguments.setdefault("id", position)
    return Utterance(**arguments)


def quoted_span(cause: Utterance, quote: str) -> Span:
    """The position of the words `quote` in the utterance that is the cause."""
    span = locate(cause.text, quote)
    if span is None:
        raise InputError(f"the cause's words are not in utterance {cause.id}; quote them exactly")
    return span


def _write_fields(
    item: Conversation | Utterance | Triplet,
    fields: Sequence[schema.Field],
    computed: Mapping[str, Any],
) -> dict[str, Any]:
    """Each value comes from `computed`, or else from the item's attribute of that name."""
    written = {}
    for field in fields:
        if field.name in item.extra and not field.is_ours(item.extra[field.name]):
            continue
        value = computed[field.name] if field.name in computed else getattr(item, field.name)
        if field.always_written or value not in (None, {}, ()):
            written[field.name] = field.type.write(value)
    return written | dict(item.extra)


def _read_fields(given: Mapping[str, Any], fields: Sequence[schema.Field]) -> dict[str, Any]:
    """The checked values, as a dataclass's arguments. Unknown keys are under `extra`."""
    values: dict[str, Any] = {}
    known = []
    for field in fields:
        value = given.get(field.name)
        if not field.is_ours(value):
            continue
        known.append(field.name)
        if field.derive or (value is None and not field.required):
            continue
        if field.type.json_type:
            value = required(given, field.name, field.type.json_type)
        values[field.name] = field.type.parse(value, field.name)
    values["extra"] = other_keys(given, *known)
    return values


def _read_triplets(objects: list[Any], conversation: Conversation) -> Iterator[Triplet]:
    searched_chars = 0
    for position, given in enumerate(objects, 1):
        with error_context(f"triplet {position}"):
            if "cause_id" not in expect(given, dict, "it"):
                raise InputError(
                    '"cause_id" is missing; give an id, or null for a cause outside the text'
                )
            values = _read_fields(given, schema.TRIPLET)
            cause_id = values.setdefault("cause_id", None)
            if "span" not in values and values.get("span_text") and cause_id is not None:
                cause = conversation.utterance(cause_id)
                searched_chars += len(cause.text)
                if searched_chars > limits.SEARCHED_CHARS:
                    raise InputError('too many triplets quote long turns; give each its "span"')
                values["span"] = quoted_span(cause, values.pop("span_text"))
            yield Triplet(**values)
