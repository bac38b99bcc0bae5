"""Intercom's conversations and tickets, as its API and its webhooks give them."""

from collections.abc import Iterator
from typing import Any

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.helpdesks.tickets import PRIVATE_NOTES, ticket_to_conversation
from emoflow.formats.html_text import html_to_text
from emoflow.formats.messages import AGENT, CUSTOMER, SYSTEM, Message
from emoflow.formats.responses import Record, first_records, read_each

_WRAPPERS = ("conversations", "tickets", "data", "item")
_ROLES = dict.fromkeys(("user", "lead", "contact", "visitor"), CUSTOMER) | dict.fromkeys(
    ("admin", "team", "bot"), AGENT
)


class _Author(Record):
    type: str = ""
    id: str | int = ""
    name: str = ""
    email: str = ""


class _Part(Record):
    part_type: str = "comment"
    body: str = ""
    subject: str = ""
    created_at: float | str | None = None
    author: _Author = msgspec.field(default_factory=_Author)
    redacted: bool = False


class _PartList(Record):
    conversation_parts: list[_Part] = []
    ticket_parts: list[_Part] = []
    total_count: int = 0


class _Contacts(Record):
    contacts: list[_Author] = []


class _Conversation(Record):
    id: str | int = ""
    title: str = ""
    state: str = ""
    created_at: float | str | None = None
    source: _Part | None = None
    conversation_message: _Part | None = None
    """The name of `source` in version 1 of the API."""
    conversation_parts: _PartList | list[_Part] | None = None
    ticket_parts: _PartList | None = None
    ticket_attributes: dict[str, Any] = {}
    contacts: _Contacts | list[_Author] = []


def recognises(document: Document) -> bool:
    for record in first_records(document, _WRAPPERS):
        match record:
            case {"conversationparts": dict() | list()} | {"ticketparts": dict()}:
                return True
            case {"type": "conversation", "source": dict()} | {"conversationmessage": dict()}:
                return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    return read_each(document, _Conversation, _read_conversation, _WRAPPERS)


def _read_conversation(conversation: _Conversation, document: Document) -> Iterator[Conversation]:
    replies = _replies(conversation, document)
    opening = _opening(conversation, replies)
    parts = [opening, *replies] if opening else replies
    # A visitor has no name at first, and gives it later in the conversation.
    names = {(p.author.type, p.author.id): p.author.name for p in parts if p.author.name}
    messages = []
    for part in parts:
        author = part.author
        if part.redacted:
            document.leave_out("deleted messages")
        elif part.part_type.startswith("note"):
            document.leave_out(PRIVATE_NOTES)
        # A reply that also closes or assigns the conversation has that type, and a body.
        elif not part.body and part.part_type != "comment":
            document.leave_out(SYSTEM)
        else:
            name = author.name or (author.id and names.get((author.type, author.id)))
            speaker = name or author.email or f"{author.type} {author.id}"
            sent = document.parse_timestamp(part.created_at)
            messages.append(Message(speaker, part.body.strip(), sent, role=_ROLES.get(author.type)))
    title = conversation.title or (html_to_text(opening.subject) if opening else "")
    meta = {key: value for key, value in (("title", title), ("state", conversation.state)) if value}
    return ticket_to_conversation(messages, str(conversation.id), meta, document)


def _replies(conversation: _Conversation, document: Document) -> list[_Part]:
    found = conversation.ticket_parts or conversation.conversation_parts
    if found is None:
        document.leave_out("replies of listed conversations (fetch each by its id to get them)")
        return []
    if isinstance(found, list):
        return found
    parts = found.conversation_parts or found.ticket_parts
    if found.total_count > len(parts):
        document.leave_out("conversations' older parts, which Intercom did not export")
    return parts


def _opening(conversation: _Conversation, replies: list[_Part]) -> _Part | None:
    """A conversation's first message, or a ticket's description unless a part repeats it."""
    opening = conversation.source or conversation.conversation_message
    description = conversation.ticket_attributes.get("defaultdescription")
    if opening is None and description and isinstance(description, str):
        if html_to_text(description) in (html_to_text(part.body) for part in replies):
            return None
        listed = conversation.contacts
        contacts = listed.contacts if isinstance(listed, _Contacts) else listed
        contact = contacts[0] if contacts else _Author(type="contact")
        author = next((part.author for part in replies if part.author.id == contact.id), contact)
        opening = _Part(body=description, author=author)
    if opening:
        opening.created_at = opening.created_at or conversation.created_at
    return opening
