"""The JSON of SemEval-2024 Task 3, both subtasks: its data files and its submissions."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TextIO

from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance
from emoflow.core.emotions import parse_label
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.core.failure import Failure, Result
from emoflow.core.fields import expect, optional, optional_name, other_keys, required
from emoflow.core.record import quoted_span
from emoflow.core.spans import from_word_range, to_word_range
from emoflow.formats.document import Document

ID = "conversation_ID"
TURNS = "conversation"
PAIRS = "emotion-cause_pairs"
_CLIP = "video_name"

_EMOTION = re.compile(r"\s*U?(\d{1,9})_(.*)", re.DOTALL)
_CAUSE = re.compile(r"\s*U?(\d{1,9})(?:[\s.]*|_(\d{1,9})_(\d{1,9})\s*|_(.+))", re.DOTALL)


class Cause(NamedTuple):
    """A cause is `2` in subtask 2. In subtask 1 it is `2_0_5`, or `2_the words` in gold files."""

    id: int
    word_range: tuple[int, int] | None
    quote: str | None


def parse_emotion(entry: object) -> tuple[int, str] | None:
    """Split an entry such as `3_joy` into its id and its label, which is not validated."""
    match = _EMOTION.fullmatch(str(entry))
    return (int(match[1]), match[2]) if match else None


def parse_cause(entry: object) -> Cause | None:
    match = _CAUSE.fullmatch(str(entry))
    if match is None:
        return None
    return Cause(int(match[1]), (int(match[2]), int(match[3])) if match[2] else None, match[4])


def recognises(document: Document) -> bool:
    return ID in document.first_object


def entries(document: Document) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each conversation's id and fields."""
    for place, fields in document.json_items():
        with error_context(place):
            id = optional_name(expect(fields, dict, "it"), ID)
            if id is None:
                raise InputError(f'"{ID}" is missing; add it')
        yield id, fields


def read(document: Document) -> Iterator[Conversation]:
    for id, fields in entries(document):
        with document.skip_bad_record(), error_context(f"conversation {short_repr(id)}"):
            conversation = unlabelled(id, fields)
            pairs = optional(fields, PAIRS, list)
            if pairs is None:
                yield conversation
                continue
            triplets = []
            for number, pair in enumerate(pairs, 1):
                with error_context(f"pair {number}"):
                    triplets.append(_triplet(pair, conversation))
            yield Analysis(
                id=id,
                meta=conversation.meta,
                utterances=conversation.utterances,
                triplets=tuple(triplets),
            )


def unlabelled(id: str, fields: Mapping[str, Any]) -> Conversation:
    """The conversation without its pairs."""
    if TURNS not in fields:
        raise InputError(
            f'it has no "{TURNS}" with the text; such a file can only be the predictions'
            " of `emoflow evaluate GOLD PREDICTIONS`"
        )
    utterances = []
    for position, turn in enumerate(required(fields, TURNS, list), 1):
        with error_context(f"utterance {position}"):
            emotion = optional(expect(turn, dict, "it"), "emotion", str)
            utterances.append(
                Utterance(
                    id=required(turn, "utterance_ID", int),
                    speaker=optional_name(turn, "speaker"),
                    text=required(turn, "text", str),
                    emotion=None if emotion is None else parse_label(emotion),
                    meta=other_keys(turn, "utterance_ID", "speaker", "text", "emotion"),
                )
            )
    meta = other_keys(fields, ID, TURNS, PAIRS)
    return Conversation(id=id, utterances=tuple(utterances), meta=meta)


def _triplet(pair: object, conversation: Conversation) -> Triplet:
    match pair:
        case [left, right] if (emotion := parse_emotion(left)) and (cause := parse_cause(right)):
            utterance = conversation.utterance(cause.id)
        case _:
            raise InputError('it cannot be read; write it as ["3_joy", "2"] or ["3_joy", "2_0_5"]')
    span = None
    if cause.quote:
        span = quoted_span(utterance, cause.quote)
    elif cause.word_range and not (span := from_word_range(utterance.text, *cause.word_range)):
        raise InputError(f"utterance {cause.id} has no tokens {cause.word_range}; correct them")
    return Triplet(
        emotion_id=emotion[0], cause_id=cause.id, emotion=parse_label(emotion[1]), span=span
    )


def write(analyses: Iterable[Result], out: TextIO) -> None:
    """Write a submission: for subtask 2 if the input was from subtask 2, otherwise for subtask 1.

    Failures are left out, because in this format they would look like "no emotions".
    """
    seen: set[str] = set()
    out.write("[")
    for analysis in analyses:
        if isinstance(analysis, Failure):
            continue
        if analysis.id in seen:
            raise InputError(
                f"{analysis.source}: the id {short_repr(analysis.id)} is also in another input,"
                " and ids must be unique in a submission; analyse the files one at a time"
            )
        out.write(",\n" if seen else "\n")
        # ASCII, because the task's scorer opens the file in the locale's encoding.
        out.write(json.dumps(_submission(analysis)))
        seen.add(analysis.id)
    out.write("\n]\n")


def _submission(analysis: Analysis) -> dict[str, Any]:
    # Only subtask 2 has clip names. Its scorer would read the span "2_0_5" as utterance 205.
    with_spans = _CLIP not in analysis.utterances[0].meta
    pairs = []
    for triplet in analysis.triplets:
        if triplet.cause_id is None:
            continue
        cause = str(triplet.cause_id)
        if with_spans and triplet.span:
            first, stop = to_word_range(analysis.utterance(triplet.cause_id).text, triplet.span)
            cause += f"_{first}_{stop}"
        pairs.append([f"{triplet.emotion_id}_{triplet.emotion}", cause])
    return {
        ID: int(analysis.id) if re.fullmatch(r"0|[1-9][0-9]{0,14}", analysis.id) else analysis.id,
        TURNS: [
            {"utterance_ID": u.id, "text": u.text, "speaker": u.speaker, "emotion": emotion}
            | ({_CLIP: u.meta[_CLIP]} if _CLIP in u.meta else {})
            for u, emotion in zip(analysis.utterances, analysis.emotions, strict=True)
        ],
        PAIRS: pairs,
    }
