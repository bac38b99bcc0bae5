"""Slack exports: one JSON file for each channel and day. A thread is a conversation."""

import posixpath
import re
from collections import ChainMap, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated

import msgspec

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats.chats import slack_text
from emoflow.formats.document import Document
from emoflow.formats.messages import EMPTY, SYSTEM, Message, split_at_silences, to_conversation
from emoflow.formats.responses import SideFile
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


class _Post(slack_text.Content, kw_only=True):
    ts: _Stamp
    subtype: str | None = None
    thread_ts: str | None = None
    user: str | None = None
    user_profile: _Profile | None = None
    username: str | None = None
    bot_profile: _Profile | None = None


class _History(msgspec.Struct):
    """A page of a channel or a thread, as Slack's API returns it."""

    messages: list[_Post]


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"ts": _, "type": "message"} | {"messages": [{"ts": _, "type": "message"}, *_]}:
            return True
    return False


def is_notice_subtype(subtype: str | None) -> bool:
    return subtype not in _USER_MESSAGE_SUBTYPES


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
    if "messages" not in document.first_object:
        posts = list(document.json_items_as(_Post))
    else:
        posts = [post for page in document.json_items_as(_History) for post in page.messages]
    posts.sort(key=lambda post: float(post.ts))
    names = _user_names(document, posts)
    threads: defaultdict[str | None, list[Message]] = defaultdict(list)
    for post in posts:
        if is_notice_subtype(post.subtype):
            document.leave_out(SYSTEM)
        elif text := slack_text.text_of(post, names):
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


def _user_names(document: Document, posts: Sequence[_Post]) -> Mapping[str, str]:
    """Each user id's name, from users.json or else from the profile in a post."""
    profiles = {post.user: post.user_profile for post in posts if post.user and post.user_profile}
    names = {id: name for id, profile in profiles.items() if (name := profile.best_name())}
    listed = _USERS_ABOVE.records_beside(document) or _USERS_BESIDE.records_beside(document)
    return ChainMap(listed, names)


def _listed_names(users_file: Document) -> dict[str, str]:
    return {
        user.id: name
        for user in users_file.json_items_as(_User)
        if (name := user.real_name or (user.profile and user.profile.best_name()) or user.name)
    }


_USERS_ABOVE = SideFile("../users.json", _listed_names)
_USERS_BESIDE = SideFile("users.json", _listed_names)
