"""RECCON-style JSON, as ECF, MECAD and RECCON are published: `{id: [[turn, ...]]}`."""

from collections.abc import Iterator, Mapping
from typing import Any

from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance
from emoflow.core.emotions import parse_label
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.core.fields import expect, optional, optional_name, other_keys, required
from emoflow.core.record import quoted_span
from emoflow.formats.document import Document

_CAUSES = "expanded emotion cause evidence"
_SPANS = "expanded emotion cause span"
_OUTSIDE_THE_TEXT = "b"


def recognises(document: Document) -> bool:
    match next(iter(document.first_object.values()), None):
        case [[{"utterance": _}, *_]]:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for place, dialogues in document.json_items():
        for id, wrapped in expect(dialogues, dict, place).items():
            with document.skip_bad_record(), error_context(f"conversation {short_repr(id)}"):
                match wrapped:
                    case [list(turns)]:
                        yield _conversation(id, turns)
                    case _:
                        raise InputError("its turns are not in a list within a list; write [[…]]")


def _conversation(id: str, turns: list[Any]) -> Conversation:
    utterances = []
    for position, turn in enumerate(turns, 1):
        with error_context(f"turn {position}"):
            utterances.append(_utterance(expect(turn, dict, "it"), position))
    conversation = Conversation(id=id, utterances=tuple(utterances))
    if not any(turn.get("emotion") or turn.get(_CAUSES) for turn in turns):
        return conversation
    triplets: list[Triplet] = []
    for turn, utterance in zip(turns, utterances, strict=True):
        with error_context(f"turn {utterance.id}"):
            triplets += _triplets(turn, utterance, conversation)
    return Analysis(id=id, utterances=conversation.utterances, triplets=tuple(triplets))


def _utterance(turn: Mapping[str, Any], position: int) -> Utterance:
    number, emotion = optional(turn, "turn", int), optional(turn, "emotion", str)
    return Utterance(
        id=position if number is None else number,
        speaker=optional_name(turn, "speaker"),
        text=required(turn, "utterance", str),
        emotion=None if emotion is None else parse_label(emotion),
        meta=other_keys(turn, "turn", "speaker", "utterance", "emotion", _CAUSES, _SPANS),
    )


def _triplets(
    turn: Mapping[str, Any], utterance: Utterance, conversation: Conversation
) -> Iterator[Triplet]:
    causes = optional(turn, _CAUSES, list) or []
    quotes = optional(turn, _SPANS, list) or [None] * len(causes)
    if len(quotes) != len(causes):
        raise InputError(f"it has {len(causes)} causes and {len(quotes)} spans; give one for each")
    for cause, quote in zip(causes, quotes, strict=True):
        cause_id = None if cause == _OUTSIDE_THE_TEXT else expect(cause, int, "a cause")
        span = None
        if cause_id is not None and quote is not None:
            span = quoted_span(conversation.utterance(cause_id), expect(quote, str, "a span"))
        emotion = parse_label(required(turn, "emotion", str))
        yield Triplet(emotion_id=utterance.id, cause_id=cause_id, emotion=emotion, span=span)
