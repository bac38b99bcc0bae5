"""Kinds of file that emoflow does not read, and whose markup might pass for `Name: text`."""

import re

from emoflow.formats.document import NoConversationError

_KINDS = {
    rb"%PDF-": "a PDF; copy its text into a text file",
    rb"\{\\rtf": "rich text; save it as plain text or .docx",
    rb"\xd0\xcf\x11\xe0": "an old or locked Office file; save it as .xlsx or .docx, unlocked",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html\b|\?xml)": (
        "HTML or XML; export the conversation as JSON, CSV or plain text"
    ),
}


def refuse_unread_kinds(data: bytes) -> None:
    for start, problem in _KINDS.items():
        if re.match(start, data):
            raise NoConversationError(f"this is {problem}")
