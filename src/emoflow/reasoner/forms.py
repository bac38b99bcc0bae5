"""The form of each style's answer: its schema, how it is checked, and how windows are merged."""

from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from emoflow.chat.client import UnusableError
from emoflow.chat.schemas import Schema, list_of, number_up_to, object_of, one_of
from emoflow.core.conversation import Analysis
from emoflow.core.emotions import EMOTIONS, NEUTRAL, find_label
from emoflow.core.matching import Link
from emoflow.reasoner import talk
from emoflow.reasoner.answer import ParsedAnswer, parse_answer
from emoflow.reasoner.json_answer import find_list
from emoflow.reasoner.merging import merge_answers
from emoflow.reasoner.prompt import Style

_MAX_TRIPLETS_PER_TURN = 2


class Form(NamedTuple):
    parse: Callable[[str, int], Any]
    """Takes an answer and the number of lines in its prompt. It may raise UnusableError."""
    merge: Callable[..., Analysis]
    """Takes what `merge_answers` takes, with the results of `parse` as the answers."""
    schema: Callable[[int], Schema] | None = None


class _JsonTriplet(msgspec.Struct):
    emotion_turn: int
    cause_turn: int
    emotion: str


def _triplets_schema(line_count: int) -> Schema:
    turn = number_up_to(line_count)
    triplet = object_of(emotion_turn=turn, cause_turn=turn, emotion=one_of(EMOTIONS))
    return object_of(triplets=list_of(triplet, _MAX_TRIPLETS_PER_TURN * line_count + 1))


def _parse_boxed(text: str, line_count: int) -> ParsedAnswer:
    return _check_usable(parse_answer(text), line_count)


def _parse_json_or_boxed(text: str, line_count: int) -> ParsedAnswer:
    """The prompt asks for a box. A server that follows the schema answers in JSON instead."""
    try:
        triplets = msgspec.convert(find_list(text, "triplets"), list[_JsonTriplet], strict=False)
    except msgspec.ValidationError:
        return _parse_boxed(text, line_count)
    links = (
        Link(t.emotion_turn, t.cause_turn, find_label(t.emotion) or t.emotion) for t in triplets
    )
    return _check_usable(ParsedAnswer("", tuple(dict.fromkeys(links))), line_count)


def _check_usable(parsed: ParsedAnswer | None, line_count: int) -> ParsedAnswer:
    if parsed is None:
        raise UnusableError("it did not end in a boxed list of triplets")
    emotional = [link for link in parsed.links if link.emotion != NEUTRAL]
    # If every triplet were dropped as invalid, a wrong answer would look like "no emotions".
    if emotional and not any(link.is_legal(line_count) for link in emotional):
        raise UnusableError(
            f"no triplet had turns from 1 to {line_count} and one of {', '.join(EMOTIONS)}"
        )
    return parsed


FORMS: dict[Style, Form] = {
    "appraisal": Form(_parse_boxed, merge_answers),
    "free": Form(_parse_boxed, merge_answers),
    "direct": Form(_parse_json_or_boxed, merge_answers, _triplets_schema),
    "talk": Form(talk.parse_labels, talk.merge_labels, talk.schema),
}
