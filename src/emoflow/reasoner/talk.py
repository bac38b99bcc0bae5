"""The answer of the `talk` style: feelings, marks of trouble, and causes with their words."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from emoflow.chat.client import UnusableError
from emoflow.chat.schemas import TEXT, Schema, list_of, number_up_to, object_of, one_of
from emoflow.core.answer import links_of
from emoflow.core.conversation import (
    Analysis,
    Conversation,
    Label,
    Triplet,
    Utterance,
    build_analysis,
)
from emoflow.core.emotions import FEELINGS, FINE_LABELS, NEUTRAL, TROUBLE, find_label
from emoflow.core.spans import Span, blank_out, locate, whole_words
from emoflow.core.trace import Trace
from emoflow.reasoner.answer import boxed
from emoflow.reasoner.json_answer import find_list
from emoflow.reasoner.windows import Window

_MAX_CAUSES = 3
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Cause(msgspec.Struct, frozen=True):
    turn: int
    words: str | None = None


class TurnLabel(msgspec.Struct, frozen=True):
    turn: int
    label: str
    causes: tuple[Cause, ...] | None = None


class TalkAnswer(NamedTuple):
    labels: list[TurnLabel]
    unusable: list[list[Any]]
    """What was left out, each as [turn, cause turn or None, label]."""


def schema(line_count: int) -> Schema:
    turn = number_up_to(line_count)
    causes = list_of(object_of(turn=turn, words=TEXT), _MAX_CAUSES)
    # The prompt says to leave out neutral turns. A model that lists one must still be able to
    # call it neutral.
    entry = object_of(turn=turn, label=one_of(FINE_LABELS), causes=causes)
    return object_of(turns=list_of(entry, line_count))


def parse_labels(text: str, line_count: int) -> TalkAnswer:
    try:
        entries = msgspec.convert(find_list(text, "turns"), list[TurnLabel], strict=False)
    except msgspec.ValidationError:
        raise UnusableError("it was not one JSON object with the fields asked for") from None
    answer = TalkAnswer([], [])
    for entry in entries:
        label = find_label(entry.label) or entry.label.strip().lower()
        if label not in FINE_LABELS or not 1 <= entry.turn <= line_count:
            answer.unusable.append([entry.turn, None, label])
        elif label != NEUTRAL:
            # By the guide, trouble has no cause, and a cause never lies after its feeling.
            causes = (entry.causes or ()) if label in FEELINGS else ()
            valid = tuple(cause for cause in causes if 1 <= cause.turn <= entry.turn)
            answer.labels.append(TurnLabel(entry.turn, label, valid))
            answer.unusable.extend([entry.turn, c.turn, label] for c in causes if c not in valid)
    # If every entry were dropped as invalid, a wrong answer would look like "no feelings".
    if not answer.labels and any(label != NEUTRAL for *_, label in answer.unusable):
        raise UnusableError(
            f"no entry had a turn from 1 to {line_count} and one of {', '.join(FINE_LABELS)}"
        )
    return answer


def merge_labels(
    conversation: Conversation,
    answers: Sequence[tuple[Window, TalkAnswer]],
    model: str,
    style: str,
    **notes: Any,
) -> Analysis:
    """A turn keeps its first feeling. `notes` are added to the trace."""
    feelings: dict[int, str] = {}
    troubled: set[int] = set()
    triplets: list[Triplet] = []
    for window, answer in answers:
        for entry in (entry for entry in answer.labels if entry.turn in window.owned):
            id = window.id_of(entry.turn)
            if entry.label == TROUBLE:
                troubled.add(id)
            elif feelings.setdefault(id, entry.label) == entry.label:
                triplets += _triplets(conversation, window, entry)
    first_of_pair: dict[tuple[int, int | None], Triplet] = {}
    for triplet in sorted(triplets, key=lambda triplet: triplet.emotion_id):
        first_of_pair.setdefault((triplet.emotion_id, triplet.cause_id), triplet)
    labels = (
        Label(FEELINGS[feelings[u.id]], feeling=feelings[u.id])
        if u.id in feelings
        else Label(NEUTRAL)
        for u in conversation.utterances
    )
    analysis = build_analysis(conversation, model, labels, first_of_pair.values())
    unusable = [each for _, answer in answers for each in answer.unusable]
    return replace(
        analysis,
        utterances=tuple(_with_mark(u, u.id in troubled) for u in analysis.utterances),
        trace=Trace(style, boxed(links_of(analysis))).to_record() | {"unusable": unusable} | notes,
    )


def _triplets(conversation: Conversation, window: Window, entry: TurnLabel) -> Iterator[Triplet]:
    for cause in entry.causes or ():
        utterance = conversation.utterance(window.id_of(cause.turn))
        yield Triplet(
            emotion_id=window.id_of(entry.turn),
            cause_id=utterance.id,
            emotion=FEELINGS[entry.label],
            span=_find_quote(utterance, cause.words or ""),
        )


def _find_quote(utterance: Utterance, quote: str) -> Span | None:
    """None if the LLM did not copy the words. Letter case and the kind of quotes do not matter."""
    text = blank_out(utterance.text, utterance.skip)
    span = locate(_fold(text), _fold(quote))
    return span and whole_words(text, span)


def _fold(text: str) -> str:
    """Each character keeps its place, although a few grow when they are made lower case."""
    return "".join(char.lower()[0] for char in text.translate(_PLAIN_QUOTES))


def _with_mark(utterance: Utterance, is_troubled: bool) -> Utterance:
    """Training reads the mark on neutral turns. A mark that came with the input is replaced."""
    extra = {key: value for key, value in utterance.extra.items() if key != TROUBLE}
    if utterance.emotion == NEUTRAL:
        extra[TROUBLE] = is_troubled
    return replace(utterance, extra=extra)
