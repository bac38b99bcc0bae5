"""Rows that a chat app wrote itself, in a chat that was exported as a table."""

from collections.abc import Mapping
from typing import Any

from emoflow.formats.chats import discord_notices, messenger, slack
from emoflow.formats.tables.cells import as_text

_DISCORD_CSV = frozenset({"authorid", "author", "date", "content"})
_DISCORD_API = frozenset({"channelid", "author", "type", "content"})
_MESSENGER = frozenset({"sendername", "timestampms", "content"})
_SLACK = frozenset({"ts", "subtype", "text"})
_TELEGRAM = frozenset({"type", "fromid", "text"})
_NOTICE_TYPES = ("system", "systemeventmessage", "systemmessage", "event", "reaction")


def is_notice(cells: Mapping[str, Any], columns_by_key: Mapping[str, str]) -> bool:
    """`columns_by_key` has the name of each of the table's columns, by its `column_key`."""

    def cell(key: str) -> str:
        return as_text(cells.get(columns_by_key.get(key, "")))

    keys = columns_by_key.keys()
    if keys >= _DISCORD_API and cell("type").isdigit():
        return discord_notices.is_notice_type(cell("type"))
    if keys >= _DISCORD_CSV:
        return discord_notices.is_notice_text(cell("content"))
    if keys >= _MESSENGER:
        return messenger.is_notice_text(cell("content"), cell("sendername"))
    if keys >= _SLACK:
        return slack.is_notice_subtype(cell("subtype") or None)
    if keys >= _TELEGRAM:
        return cell("type") == "service"
    return cell("messagetype").lower() in _NOTICE_TYPES
