"""Meta's JSON exports of Messenger and Instagram chats, including the end-to-end encrypted ones."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, SYSTEM, Message, split_at_silences

_NOTICE_TYPES = ("call", "subscribe", "unsubscribe", "placeholder")
_CALL = r"(?:(?:audio|video|voice) )?(?:call|chat)"
# These have no subject, or one that can be anybody's nickname.
_NOTICE = re.compile(
    r"Liked a message|(?:.{1,60} r|R)eacted \S{1,30} to (?:your|a|\w+ own) message\.?"
    r"|(?:The (?:audio |video )?(?:call|chat)|(?:Audio |Video )(?:call|chat)|Call) ended\.?"
    r"|.{1,60} (?:voted for|changed \w+ vote to|removed \w+ vote for) .{1,200} (?:in|to) the poll.*"
    r"|This poll is no longer available\.|You are now connected on Messenger\.?"
    r"|Say hi to your new Facebook friend, .{1,60}|You can now (?:call|message) .{0,20}each other.*"
    r"|.{1,60} wasn['’]t notified about this message because .{1,40}"
)
# These are notices only after the sender's own name, because people write such sentences too.
_ACTION = re.compile(
    r"(?:sent (?:an?|\d+) (?:attachment|photo|video|link|sticker|GIF|file|location|live location"
    r"|voice message|post|reel)s?(?: from \w+)?|shared an? (?:story|post|reel|product)"
    rf"|(?:started|joined|missed|left) (?:an?|the|your) {_CALL}(?: (?:from|with) .{{1,60}})?"
    r"|called (?:you|[^\sa-z]\S*)(?=\.)|started sharing video"
    r"|(?:liked|unsent|pinned|unpinned) a message"
    r"|(?:joined|left|created) the group|(?:added|removed) .{1,200} (?:to|from) the group"
    r"|named the group .{1,200}|(?:changed|removed) the (?:group|chat|theme)\b.{0,100}"
    r"|(?:set|cleared) (?:the|your|\w+ own) (?:nickname|emoji|quick reaction)\b.{0,200}"
    r"|waved (?:at|hello to) .{1,60}|replied to an ad|responded with .{1,20} to .{1,60})\.?"
)
_POLL_START = "created a poll: "
_EDITED = " (edited)"


class _Message(msgspec.Struct):
    """An encrypted chat has the same fields under other names."""

    sender_name: str | None = None
    encrypted_sender: str | None = msgspec.field(name="senderName", default=None)
    timestamp_ms: int | None = None
    timestamp: int | None = None
    content: str | None = None
    text: str | None = None
    is_unsent: bool = False
    encrypted_is_unsent: bool = msgspec.field(name="isUnsent", default=False)
    type: str = ""
    call_duration: float | None = None
    share: Any = None


class _Chat(msgspec.Struct):
    messages: list[_Message]
    title: str | None = None
    thread_name: str | None = msgspec.field(name="threadName", default=None)


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"messages": [{"sender_name": _, "timestamp_ms": _}, *_]} | {
            "threadName": _,
            "messages": [{"senderName": _}, *_],
        }:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    for position, chat in enumerate(document.json_items_as(_Chat)):
        # Only an encrypted chat starts with its oldest message.
        in_order = chat.messages if chat.thread_name else chat.messages[::-1]
        messages = list(_messages(in_order, document))
        if all(message.sent for message in messages):
            messages.sort(key=lambda message: message.sent.timestamp() if message.sent else 0)
        title = chat.title or chat.thread_name
        meta = {"chat": title} if title else {}
        yield from split_at_silences(messages, document.options.gap, str(position or ""), meta)


def _messages(exported: list[_Message], document: Document) -> Iterator[Message]:
    for message in exported:
        sender = message.sender_name or message.encrypted_sender or ""
        text = (message.content or message.text or "").strip().removesuffix(_EDITED)
        action = _after_own_name(text, sender)
        if action.startswith(_POLL_START):
            text = action.removeprefix(_POLL_START)
        if _is_marked_as_notice(message, text) or is_notice_text(text, sender):
            document.leave_out(SYSTEM)
        elif text:
            sent = document.parse_timestamp(message.timestamp_ms or message.timestamp)
            yield Message(sender, text, sent)
        else:
            document.leave_out(EMPTY)


def _after_own_name(text: str, sender: str) -> str:
    """The rest of a text that starts by naming its sender. Otherwise the empty string."""
    subjects = (sender, sender.partition(" ")[0], "You", "A contact", "A participant")
    return next((text[len(s) + 1 :] for s in subjects if text.startswith(f"{s} ")), "")


def _is_marked_as_notice(message: _Message, text: str) -> bool:
    if message.is_unsent or message.encrypted_is_unsent or message.call_duration is not None:
        return True
    # The subject of this notice can be a nickname or a user name.
    is_share = bool(message.share) and text.endswith(" sent an attachment.")
    return is_share or message.type.lower() in _NOTICE_TYPES


def is_notice_text(text: str, sender: str) -> bool:
    return bool(_NOTICE.fullmatch(text) or _ACTION.fullmatch(_after_own_name(text, sender)))
