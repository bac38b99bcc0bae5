"""Refuse kinds of file that emoflow cannot read, before a reader mistakes them for text."""

import re

import filetype

from emoflow.formats.document import NoConversationError

HEAD_BYTES = 8192

_PROBLEM_BY_FILE_START = {
    rb"%PDF-": "a PDF; copy its text into a text file",
    rb"\{\\rtf": "rich text; save it as plain text or .docx",
    rb"\xd0\xcf\x11\xe0": (
        "an old or locked Office file; save it as .xlsx or .docx, unlocked, or a .msg as .eml"
    ),
    rb"!BDN": "an Outlook mailbox; export its mails as .eml or .mbox",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html\b|\?xml)": (
        "HTML or XML; export the conversation as JSON, CSV or plain text"
    ),
}


def is_recording(head: bytes) -> bool:
    """Whether the bytes start an audio or video file.

    A transcript can start with "ID3" as an MP3 file does, but it has no NUL byte.
    """
    return b"\0" in head and (filetype.is_audio(head) or filetype.is_video(head))


def refuse_unsupported(data: bytes) -> None:
    if is_recording(data[:HEAD_BYTES]):
        raise NoConversationError("this is a recording; give it to `analyze` as a file of its own")
    for start, problem in _PROBLEM_BY_FILE_START.items():
        if re.match(start, data):
            raise NoConversationError(f"this is {problem}")
