"""Teams chats and channels, as Microsoft Graph returns their messages."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from emoflow.core import limits
from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats.document import Document
from emoflow.formats.html_text import html_to_text
from emoflow.formats.messages import (
    EMPTY,
    SYSTEM,
    Message,
    in_time_order,
    split_at_silences,
    to_conversation,
)
from emoflow.formats.responses import Record, first_records, to_record, unwrap
from emoflow.formats.tables.clutter import find_clutter

_WRAPPERS = ("value", "messages")
_REPLY_STUB = re.compile(
    r"<blockquote[^<>]{0,200}schema\.skype\.com/Reply.*?(?:</blockquote>|\Z)", re.DOTALL
)
_SYSTEM_TYPES = ("systemeventmessage", "unknownfuturevalue", "chatevent", "typing")
_CARD_TYPE = "application/vnd.microsoft."
_FORWARD_TYPE = "forwardedMessageReference"


class _Identity(Record):
    id: str = ""
    display_name: str = ""


class _Sender(Record):
    user: _Identity | None = None
    application: _Identity | None = None


class _Body(Record):
    content: str = ""
    content_type: str = "text"


class _Attachment(Record):
    content_type: str = ""
    content: object = None


class _Channel(Record):
    channel_id: str = ""


class _Post(Record):
    body: _Body
    id: str | int = ""
    reply_to_id: str | int = ""
    chat_id: str = ""
    channel_identity: _Channel = msgspec.field(default_factory=_Channel)
    message_type: str = "message"
    created_date_time: str = ""
    last_modified_date_time: str = ""
    deleted_date_time: str = ""
    subject: str = ""
    sender: _Sender = msgspec.field(name="from", default_factory=_Sender)
    attachments: list[_Attachment] = []
    replies: "list[_Post]" = []

    @property
    def place(self) -> str:
        return self.chat_id or self.channel_identity.channel_id

    @property
    def author(self) -> _Identity:
        people = (self.sender.user, self.sender.application)
        return next((p for p in people if p and (p.id or p.display_name)), _Identity())


def recognises(document: Document) -> bool:
    # Graph's mails have a body and a creation time too, but no chat and no type.
    return any(
        isinstance(record.get("body"), dict)
        and "createddatetime" in record
        and (record.keys() & {"messagetype", "chatid", "channelidentity"} or _has_user(record))
        for record in first_records(document, _WRAPPERS)
    )


def _has_user(record: dict[str, object]) -> bool:
    sender = record.get("from")
    return isinstance(sender, dict) and "user" in sender


def is_page(document: Document) -> bool:
    """Whether the file names its chat, so that it can be read together with other files."""
    return recognises(document) and any(
        record.get("chatid") or record.get("channelidentity")
        for record in first_records(document, _WRAPPERS)
    )


def read(document: Document) -> Iterator[Conversation]:
    posts = _latest_versions(document)
    # Graph leaves out the sender's name on some messages.
    names = {p.author.id: p.author.display_name for p in posts if p.author.display_name}
    answered = {(post.place, post.reply_to_id) for post in posts if post.reply_to_id}
    groups: defaultdict[tuple[str, str], list[Message]] = defaultdict(list)
    subjects = {}
    for post in posts:
        starts_thread = post.channel_identity.channel_id or (post.place, post.id) in answered
        key = (post.place, str(post.reply_to_id or (post.id if starts_thread else "")))
        if post.subject and starts_thread:
            subjects[key] = post.subject
        with document.skip_bad_record(), error_context(f"message {post.id}"):
            if post.message_type.lower() in _SYSTEM_TYPES:
                document.leave_out(SYSTEM)
            elif post.deleted_date_time:
                document.leave_out("deleted messages")
            elif text := _text(post):
                author = post.author
                speaker = author.display_name or (author.id and names.get(author.id, author.id))
                sent = document.parse_timestamp(post.created_date_time)
                groups[key].append(Message(speaker, text, sent, skip=find_clutter(text)))
            else:
                document.leave_out(EMPTY)
    conversations: list[Conversation] = []
    for (place, thread), messages in groups.items():
        with document.skip_bad_record():
            if thread:
                subject = subjects.get((place, thread))
                id = f"{place}/{thread}" if place else thread
                meta = {"subject": subject} if subject else {}
                conversations += to_conversation(in_time_order(messages), id, meta)
            else:
                conversations += split_at_silences(
                    in_time_order(messages), document.options.gap, place
                )
    return iter(sorted(conversations, key=lambda found: found.utterances[0].sent_at or ""))


def _latest_versions(document: Document) -> list[_Post]:
    """Each message once. An edit, or an export of several members' chats, repeats a message."""
    pages = [page for _, page in document.json_items() if isinstance(page, dict)]
    if pages and all(page.get("@odata.nextLink") for page in pages):
        document.warn("Graph has more pages of messages; save them in one folder to read all")
    latest: dict[tuple[str, str | int], _Post] = {}
    for place, value in unwrap(document, _WRAPPERS):
        with document.skip_bad_record(), error_context(place):
            first = to_record(value, _Post)
            for reply in first.replies:
                reply.reply_to_id, reply.chat_id = first.id, first.chat_id
                reply.channel_identity = first.channel_identity
            for post in (first, *first.replies):
                key = (post.place, post.id or f"number {len(latest)}")
                if post.last_modified_date_time >= latest.get(key, post).last_modified_date_time:
                    latest[key] = post
    return list(latest.values())


def _text(post: _Post) -> str:
    """The words of the body. Without any, those of a bot's card or of a forwarded message."""
    text = post.body.content
    if post.body.content_type.lower() == "html" or text.startswith("<attachment "):
        text = html_to_text(_REPLY_STUB.sub("", text))
    attached = (html_to_text(part) for a in post.attachments for part in _attached_texts(a))
    text = text.strip() or "\n".join(filter(None, attached)) or post.subject.strip()
    limits.check_limit(len(text), limits.UTTERANCE_CHARS, "characters in one message")
    return text


def _attached_texts(attachment: _Attachment) -> list[str]:
    """An attachment's content is JSON inside a string, with its texts at any depth."""
    texts = []

    def collect(fields: dict[str, object]) -> None:
        text = fields.get("text") or fields.get("originalMessageContent")
        if isinstance(text, str):
            texts.append(text)

    content = attachment.content
    if isinstance(content, str) and attachment.content_type.startswith((_CARD_TYPE, _FORWARD_TYPE)):
        with suppress(ValueError, RecursionError):
            json.loads(content, object_hook=collect)
    return texts
