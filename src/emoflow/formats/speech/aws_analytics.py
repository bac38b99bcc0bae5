"""Transcribe Call Analytics, and Amazon Connect's Contact Lens for calls and chats."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.messages import SYSTEM, role_of
from emoflow.formats.speech.fragments import fragment, from_milliseconds, speech_to_conversation


class _Participant(msgspec.Struct, rename="pascal"):
    participant_id: str | None = None
    participant_role: str | None = None


class _Turn(_Participant, rename="pascal"):
    content: str | None = None
    type: str = "MESSAGE"
    display_name: str | None = None
    begin_offset_millis: float | None = None
    end_offset_millis: float | None = None
    absolute_time: str = ""


class _Contact(msgspec.Struct, rename="pascal"):
    transcript: list[_Turn]
    participants: list[_Participant] = []
    job_name: str | None = None
    contact_id: str | None = None


def recognises(document: Document) -> bool:
    return isinstance(document.first_object.get("Transcript"), list)


def read(document: Document) -> Iterator[Conversation]:
    for contact in document.json_items_as(_Contact):
        roles = {person.participant_id: person.participant_role for person in contact.participants}
        role_counts = Counter(person.participant_role for person in contact.participants)
        turns = []
        for turn in contact.transcript:
            role = turn.participant_role or roles.get(turn.participant_id)
            if turn.type != "MESSAGE" or role == "SYSTEM":
                document.leave_out(SYSTEM)
                continue
            # After a transfer there are two agents, and only their ids tell them apart.
            name = turn.participant_id if role_counts[role] > 1 else None
            message = fragment(
                turn.display_name or name or role or turn.participant_id,
                turn.content,
                from_milliseconds(turn.begin_offset_millis),
                from_milliseconds(turn.end_offset_millis),
            )
            message.role, message.sent = role_of(role), document.parse_timestamp(turn.absolute_time)
            turns.append(message)
        yield from speech_to_conversation(
            turns, document, contact.job_name or contact.contact_id, join=False
        )
