"""Slack exports: one JSON file for each channel and day. A thread is a conversation."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, SYSTEM, Message, split_at_silences, to_conversation
from emoflow.formats.times import from_epoch

SIDE_FILES = frozenset(
    f"{name}.json"
    for name in "users org_users channels groups dms mpims integration_logs canvases lists"
    " file_conversations huddle_transcripts content_flags".split()
)

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_USER_MESSAGE_SUBTYPES = (
    None,
    "bot_message",
    "file_share",
    "me_message",
    "thread_broadcast",
    "reply_broadcast",
)
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")

_Stamp = Annotated[str, msgspec.Meta(pattern=r"^\d{1,12}(\.\d+)?$")]


class _Profile(msgspec.Struct):
    real_name: str | None = None
    display_name: str | None = None
    name: str | None = None

    def best_name(self) -> str | None:
        return self.real_name or self.display_name or self.name


class _User(msgspec.Struct):
    id: str
    name: str | None = None
    real_name: str | None = None
    profile: _Profile | None = None


class _Post(msgspec.Struct):
    ts: _Stamp
    text: str | None = None
    subtype: str | None = None
    thread_ts: str | None = None
    user: str | None = None
    user_profile: _Profile | None = None
    username: str | None = None
    bot_profile: _Profile | None = None
    bot_id: str | None = None


def recognises(document: Document) -> bool:
    return "ts" in document.first_object and document.first_object.get("type") == "message"


def is_named_as_day(name: str) -> bool:
    return _DAY_FILE.fullmatch(posixpath.basename(name)) is not None


def is_day_file(document: Document) -> bool:
    if not is_named_as_day(document.name):
        return False
    with error_context(document.name):
        return recognises(document)


def join_day_files(days: Sequence[Document]) -> Document:
    """Join a channel's day files into one document, which has the name of their folder."""
    text = "\n".join(day.text for day in days)
    name = posixpath.dirname(days[0].name) or "."
    return Document(name, text.encode(), days[0].options, days[0].neighbour)


def read(document: Document) -> Iterator[Conversation]:
    posts = sorted(document.json_items_as(_Post), key=lambda post: float(post.ts))
    names = _user_names(document, posts)
    threads: defaultdict[str | None, list[Message]] = defaultdict(list)
    for post in posts:
        if post.subtype not in _USER_MESSAGE_SUBTYPES:
            document.leave_out(SYSTEM)
        elif text := _without_markup(post.text or "", names).strip():
            bot = post.username or (post.bot_profile and post.bot_profile.best_name())
            speaker = names.get(post.user or "") or bot or post.user or post.bot_id
            sent = from_epoch(float(post.ts))
            threads[post.thread_ts].append(Message(speaker, text, sent, meta={"ts": post.ts}))
        else:
            document.leave_out(EMPTY)
    conversations = list(split_at_silences(threads.pop(None, []), document.options.gap))
    for thread, messages in threads.items():
        conversations += to_conversation(messages, thread)
    return iter(
        sorted(conversations, key=lambda conversation: float(conversation.utterances[0].meta["ts"]))
    )


def _user_names(document: Document, posts: Sequence[_Post]) -> dict[str, str]:
    """Each user id's name, from users.json or else from the profile in a post."""
    names = {p.user: p.user_profile.best_name() for p in posts if p.user and p.user_profile}
    if users_file := document.neighbour("../users.json") or document.neighbour("users.json"):
        with error_context(users_file.name):
            for user in users_file.json_items_as(_User):
                name = user.real_name or (user.profile and user.profile.best_name()) or user.name
                names[user.id] = name or names.get(user.id)
    return {id: name for id, name in names.items() if name}


def _without_markup(text: str, names: Mapping[str, str]) -> str:
    """Replace Slack's markup for mentions and links with the text that Slack shows."""

    def shown_text(markup: re.Match[str]) -> str:
        target, label = markup.groups()
        if target.startswith(("@", "#")):
            return target[0] + (names.get(target[1:]) or label or target[1:])
        return label or re.sub("^!", "@", target)

    # Slack escapes these three and no others.
    return (
        _MARKUP.sub(shown_text, text)
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
    )
