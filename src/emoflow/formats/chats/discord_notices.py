"""Tell Discord's own notices from messages, in every form that they are exported in."""

import re

# The message types that people and bots write, by name and by their number in Discord's API.
_MESSAGE_TYPES = frozenset("default reply chatinputcommand contextmenucommand 0 19 20 23".split())
_NOTICE = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group"
    r"|Started a call(?: that lasted .{1,30})?|(?:Added|Removed) a recipient"
    r"|Added .{1,80} to the group|Removed .{1,80} from the group"
    r"|(?:A|.{1,80}'s) poll (?:.{1,300} )?has closed"
    r"|Changed the channel (?:icon|name))\.|Changed the channel name: .{1,100}"
)


def is_notice_type(type: object) -> bool:
    return str(type).strip().lower() not in _MESSAGE_TYPES


def is_notice_text(text: str) -> bool:
    """For DiscordChatExporter's CSV and plain text, which have no type. It writes English only."""
    return _NOTICE.fullmatch(text) is not None
