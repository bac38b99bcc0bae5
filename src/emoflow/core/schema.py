"""The fields of a record, described once.

`core.record` checks, reads and writes records from these tables. The service's OpenAPI models and
the sheets' utterance columns are built from them, and a test compares docs/records.md with them.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from emoflow.core.conversation import Analysis
from emoflow.core.emotions import EMOTIONS, FEELINGS, LABELS, parse_label
from emoflow.core.errors import InputError, short_repr
from emoflow.core.fields import expect, optional_name
from emoflow.core.flow import Transition
from emoflow.core.spans import Span

VERSION = 1


@dataclass(frozen=True)
class ValueType:
    """How one kind of value is checked, read and written."""

    json_type: type | None
    """The value is checked to be of this type before `parse` sees it. None allows any."""
    annotation: Any
    """The written value's type, as a Python annotation."""
    parse: Callable[[Any, str], Any] = lambda value, _key: value
    write: Callable[[Any], Any] = lambda value: value


@dataclass(frozen=True)
class Field:
    """A key of the record. Unless it is derived, the dataclass has an attribute of this name."""

    name: str
    type: ValueType
    description: str
    required: bool = False
    """Input without it is refused."""
    always_written: bool = False
    """Any other field is left out when it has no value."""
    nullable: bool = False
    """Whether an always-written field can be null."""
    derive: Callable[[Analysis], Any] | None = None
    """Computes the JSON value. Such a field is written for an analysis only, and is never read."""
    is_ours: Callable[[Any], bool] = lambda _value: True
    """For a key added after the first release. A value that fails this is kept as user data."""
    sheet_position: int | None = None
    """For an utterance's field that the sheets show: its order among those columns."""


def _parse_version(version: int, _key: str) -> int:
    if version != VERSION:
        raise InputError(f"this emoflow reads schema {VERSION}, not {version}; upgrade emoflow")
    return version


def _parse_name(value: Any, key: str) -> str | None:
    return optional_name({key: value}, key)


def _parse_label(name: str, _key: str) -> str:
    return parse_label(name)


def _parse_probability(number: float, key: str) -> float:
    if not 0 <= number <= 1:
        raise InputError(f'"{key}" is {short_repr(number)}; give a number from 0 to 1')
    return number


def _parse_span(bounds: Any, key: str) -> Span:
    if len(expect(bounds, list, f'a range in "{key}"')) != len(Span._fields):
        raise InputError(f'a range in "{key}" is {short_repr(bounds)}; make it [start, end]')
    return Span(*(expect(bound, int, f'an end of "{key}"') for bound in bounds))


def _parse_spans(ranges: list[Any], key: str) -> tuple[Span, ...]:
    return tuple(_parse_span(bounds, key) for bounds in ranges)


def _is_feeling(value: Any) -> bool:
    return isinstance(value, str) and value in FEELINGS


def _are_scores(value: Any) -> bool:
    if not isinstance(value, dict) or value.keys() != set(LABELS):
        return False
    return all(isinstance(score, int | float) and 0 <= score <= 1 for score in value.values())


def shift_record(shift: Transition) -> dict[str, Any]:
    return dict(zip(("from_id", "to_id", "from", "to"), shift, strict=True))


def _flow(analysis: Analysis) -> Mapping[str, Any]:
    flow = analysis.flow
    return {
        "shifts": list(map(shift_record, flow.shifts)),
        "core_events": list(flow.core_events),
        "segments": [segment._asdict() for segment in flow.segments],
    }


def _triage(analysis: Analysis) -> Mapping[str, Any]:
    triage = analysis.triage
    return asdict(triage) | {"reason": triage.reason._asdict() if triage.reason else None}


def _is_triage(value: Any) -> bool:
    keys = {"score", "first_id", "peak_id", "ending", "reason"}
    return isinstance(value, dict) and value.keys() == keys


def _moments(analysis: Analysis) -> list[dict[str, Any]]:
    return [
        {
            "first": moment.first,
            "last": moment.last,
            "cause_id": moment.cause_id,
            "span": list(moment.span) if moment.span else None,
            "emotion_ids": list(moment.emotion_ids),
        }
        for moment in analysis.moments
    ]


def _are_moments(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(moment, dict)
        and moment.keys() - {"span", "emotion_ids"} == {"first", "last", "cause_id"}
        for moment in value
    )


ANY = ValueType(None, Any)
TEXT = ValueType(str, str)
INTEGER = ValueType(int, int)
NUMBER = ValueType(float, float)
OBJECT = ValueType(dict, dict[str, Any], write=dict)
OBJECTS = ValueType(list, list[dict[str, Any]])
NAME = ValueType(None, str, _parse_name)
PROBABILITY = ValueType(float, float, _parse_probability)
LABEL = ValueType(str, Literal[*LABELS], _parse_label)
EMOTION = ValueType(str, Literal[*EMOTIONS], _parse_label)
FEELING = ValueType(str, Literal[*FEELINGS])
SCORES = ValueType(dict, dict[str, float], write=dict)
SPAN = ValueType(None, tuple[int, int], _parse_span, write=list)
SPANS = ValueType(list, list[tuple[int, int]], _parse_spans, lambda spans: list(map(list, spans)))
SCHEMA_VERSION = ValueType(int, Literal[VERSION], _parse_version)

# Each table is in the order in which its keys are written.
RECORD = (
    Field("schema", SCHEMA_VERSION, "the version of this form", always_written=True),
    Field("id", NAME, "unique together with `source`", always_written=True),
    Field("source", TEXT, "the input's name"),
    Field("model", TEXT, "the model that gave the labels"),
    Field("meta", OBJECT, "what else the source says of the conversation", always_written=True),
    Field("utterances", OBJECTS, "the turns, in order", required=True, always_written=True),
    Field("triplets", OBJECTS, "each emotion with a cause; absent where there are no labels"),
    Field("flow", OBJECT, "shifts, core_events and segments", derive=_flow),
    Field("triage", OBJECT, "how upset it got, and its ending", derive=_triage, is_ours=_is_triage),
    Field("moments", OBJECTS, "the stretches that matter", derive=_moments, is_ours=_are_moments),
    Field("trace", ANY, "an LLM's reasoning"),
    Field("review", ANY, "what a reviewer decided"),
    Field("error", ValueType(None, str), "why an LLM failed; then there are no triplets"),
)
UTTERANCE = (
    Field("id", INTEGER, "its position, from 1", always_written=True, sheet_position=1),
    Field("speaker", NAME, "null if unknown", always_written=True, nullable=True, sheet_position=2),
    Field("text", TEXT, "as it was written", required=True, always_written=True, sheet_position=4),
    Field("emotion", LABEL, "one of the seven labels"),
    Field("confidence", PROBABILITY, "the model's probability of that label"),
    Field("role", TEXT, "such as customer or agent", sheet_position=3),
    Field("start_s", NUMBER, "its start, in seconds into the recording", sheet_position=6),
    Field("end_s", NUMBER, "its end, in seconds into the recording", sheet_position=7),
    Field("sent_at", TEXT, "when it was sent, in ISO 8601", sheet_position=5),
    Field("cues", OBJECT, "descriptions of its audio and video"),
    Field("meta", OBJECT, "the source's other columns"),
    Field("feeling", FEELING, "a finer word for the emotion", is_ours=_is_feeling),
    Field("scores", SCORES, "a score for each label; they add up to 1", is_ours=_are_scores),
    Field("skip", SPANS, "ranges of `text` that no model reads"),
)
TRIPLET = (
    Field(
        "emotion_id", INTEGER, "the utterance with the emotion", required=True, always_written=True
    ),
    Field("cause_id", INTEGER, "the utterance that caused it", always_written=True, nullable=True),
    Field("emotion", EMOTION, "one of the six emotions", required=True, always_written=True),
    Field("span", SPAN, "where the cause's words are: half-open, in code points"),
    Field("span_text", TEXT, "the cause's words"),
    Field("confidence", PROBABILITY, "the probability of the emotion times that of the cause"),
)
