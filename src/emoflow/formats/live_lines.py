"""One line of a live stream: a turn as a JSON object or as `Name: text`.

A JSON line is read as a table's row is, so `analyze` finds the same turns in a saved stream.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from emoflow.core.conversation import Utterance
from emoflow.core.errors import InputError
from emoflow.core.fields import expect, required
from emoflow.formats.meetings import names
from emoflow.formats.messages import SpeakerRoles, speaker_name
from emoflow.formats.tables.cells import as_text, to_json_value
from emoflow.formats.tables.clutter import find_clutter
from emoflow.formats.tables.columns import Columns, known_column
from emoflow.formats.tables.entries import to_entry

MAX_LINE_BYTES = 65_536
MAX_NAME_CHARS = 200
"""For a conversation's id, a speaker and a role, which are kept while the conversation is open."""

_CLOSE = "close"


class Line(NamedTuple):
    conversation: str | None
    turn: Utterance | None
    """None in a line that only closes its conversation."""
    closes: bool = False


class BadLineError(InputError):
    """A line that names its conversation, but has another fault."""

    def __init__(self, message: str, conversation: str | None) -> None:
        super().__init__(message)
        self.conversation = conversation


def parse_line(data: bytes, roles: SpeakerRoles) -> Line:
    text = _decode(data)
    if not text.startswith("{") and (label := names.speaker_label(text)):
        return Line(None, _plain_turn(label, roles))
    fields = _json_object(text)
    conversation = None
    if key := known_column("conversation", fields):
        conversation = _conversation_id(fields.pop(key), key)
    try:
        closes = fields.pop(_CLOSE, None)
        if closes is not None and not isinstance(closes, bool):
            raise InputError(f'"{_CLOSE}" is not true or false; make it one of them')
        if closes and not known_column("text", fields):
            return Line(conversation, None, True)
        return Line(conversation, _json_turn(fields, roles), bool(closes))
    except InputError as error:
        raise BadLineError(str(error), conversation) from None


def _decode(data: bytes) -> str:
    if len(data) > MAX_LINE_BYTES:
        raise InputError(f"the line is over the limit of {MAX_LINE_BYTES:,} bytes; split the turn")
    try:
        text = data.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise InputError("the line is not UTF-8 text; write it as UTF-8") from None
    if "\0" in text:
        raise InputError("the line has a NUL byte, as UTF-16 text does; write it as UTF-8")
    return text


def _plain_turn(label: names.SpeakerLabel, roles: SpeakerRoles) -> Utterance:
    if "\n" in label.rest or "\r" in label.rest:
        raise InputError("the turn has a line break inside; end each turn with \\n, or use JSON")
    if names.is_heading(label.name):
        raise InputError(
            "the word before the colon is a heading, not a name; use JSON if it is one"
        )
    speaker = speaker_name(label.name)
    return _checked(Utterance(id=1, speaker=speaker, role=roles.of(speaker), text=label.rest))


def _json_object(text: str) -> dict[str, Any]:
    if not text.startswith("{"):
        raise InputError('the line is not a turn; write {"text": "…"} or `Name: text`')
    try:
        # NaN and infinity become null, so that what is written back is valid JSON.
        fields: dict[str, Any] = to_json_value(json.loads(text))
    except json.JSONDecodeError as error:
        raise InputError(
            f"column {error.colno}: not valid JSON ({error.msg.removesuffix(' at')});"
            " give one whole object on each line"
        ) from None
    except (RecursionError, ValueError):
        raise InputError(
            "the JSON is nested too deeply, or a number is too long; simplify it"
        ) from None
    return fields


def _conversation_id(value: Any, key: str) -> str:
    id = as_text(value if type(value) in (int, float) else expect(value, str, f'"{key}"'))
    if not id:
        raise InputError(f'"{key}" is empty; give the id of the turn\'s conversation')
    _check_length(id, "the conversation's id")
    return id


def _json_turn(fields: Mapping[str, Any], roles: SpeakerRoles) -> Utterance:
    columns = Columns(
        text=known_column("text", fields) or "text",
        speaker=known_column("speaker", fields),
        role=known_column("role", fields),
    )
    required(fields, columns.text, str)
    message = to_entry(("the turn", fields), columns).message
    speaker = speaker_name(message.speaker)
    turn = Utterance(
        id=1,
        speaker=speaker,
        role=message.role or roles.of(speaker),
        text=message.text,
        skip=find_clutter(message.text),
        meta=message.meta,
    )
    return _checked(turn)


def _checked(turn: Utterance) -> Utterance:
    # The readers of files leave such a turn out, so it must not take an id here.
    if not turn.text:
        raise InputError("the turn has no text; leave it out")
    _check_length(turn.speaker, "the speaker's name")
    _check_length(turn.role, "the role")
    return turn


def _check_length(name: str | None, what: str) -> None:
    if name and len(name) > MAX_NAME_CHARS:
        raise InputError(f"{what} is over the limit of {MAX_NAME_CHARS} characters; shorten it")
