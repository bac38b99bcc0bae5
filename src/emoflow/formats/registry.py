"""The table of input formats, and the detection of a file's format."""

from collections.abc import Iterator
from typing import Protocol

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, short_repr
from emoflow.formats import records
from emoflow.formats.benchmarks import ecf, reccon, semeval
from emoflow.formats.chats import (
    discord,
    discord_text,
    messenger,
    slack,
    teams_graph,
    telegram,
    whatsapp,
)
from emoflow.formats.document import Document, NoConversationError, NoFormatError
from emoflow.formats.helpdesks import intercom, zendesk, zendesk_events
from emoflow.formats.logs import chatgpt, claude, convokit, openai, sharegpt
from emoflow.formats.mail import mailboxes
from emoflow.formats.meetings import otter, sbv, screenplay, srt, teams, transcript, vtt
from emoflow.formats.speech import (
    assemblyai,
    aws_analytics,
    aws_transcribe,
    azure,
    deepgram,
    fireflies,
    gong,
    google,
    whisper,
)
from emoflow.formats.tables import delimited, json_rows, parquet, xlsx
from emoflow.formats.unsupported import refuse_unsupported


class Reader(Protocol):
    def recognises(self, document: Document) -> bool: ...

    def read(self, document: Document) -> Iterator[Conversation]: ...


# The first reader that recognises a file reads it. The order is binary formats, then mail, which
# names its own encodings, then JSON, then text formats from the strictest to the loosest.
READERS: dict[str, Reader] = {
    "xlsx": xlsx,
    "parquet": parquet,
    "email": mailboxes,
    "assemblyai": assemblyai,
    "records": records,
    "semeval": semeval,
    "reccon": reccon,
    "aws-analytics": aws_analytics,
    "aws-transcribe": aws_transcribe,
    "deepgram": deepgram,
    "whisper": whisper,
    "azure-speech": azure,
    "google-speech": google,
    "gong": gong,
    "fireflies": fireflies,
    "slack": slack,
    "discord": discord,
    "telegram": telegram,
    "teams-graph": teams_graph,
    "intercom": intercom,
    "zendesk": zendesk,
    "zendesk-events": zendesk_events,
    "chatgpt": chatgpt,
    "claude": claude,
    "messenger": messenger,
    "openai": openai,
    "sharegpt": sharegpt,
    "convokit": convokit,
    "json-rows": json_rows,
    "discord-text": discord_text,
    "vtt": vtt,
    "teams": teams,
    "srt": srt,
    "sbv": sbv,
    "ecf": ecf,
    "csv": delimited,
    "whatsapp": whatsapp,
    "otter": otter,
    "transcript": transcript,
    "screenplay": screenplay,
}
# The formats that can be JSON Lines, with one record on each line.
JSON_LINES_FORMATS = (
    "records",
    "openai",
    "sharegpt",
    "json-rows",
    "chatgpt",
    "claude",
    "intercom",
    "zendesk",
    "fireflies",
)
# Files that come with an export but hold no conversation, such as a list of users.
SIDE_FILES = slack.SIDE_FILES | convokit.SIDE_FILES | gong.SIDE_FILES
# Tests for the pages of an API. One conversation can span the pages in a folder.
PAGE_TESTS = (teams_graph.is_page, zendesk_events.is_page)


def detect_format(document: Document) -> str:
    """The format that the user named, or else the first one that recognises the file."""
    if format := document.options.format:
        if format not in READERS:
            raise InputError(
                f"{short_repr(format)} is not a format; use one of {', '.join(READERS)}"
            )
        return format
    refuse_unsupported(document.data)
    for name, reader in READERS.items():
        if reader.recognises(document):
            return name
    if document.is_json and not any(document.json_items()):
        raise NoConversationError("there is no conversation in it; give another file")
    if document.is_json:
        raise NoConversationError(
            "this JSON is in no format that emoflow knows; name its text key with --text-column, or"
            ' write each conversation as {"utterances": [{"speaker": "Ana", "text": "…"}]}'
        )
    if transcript.is_saved_mail(document):
        raise NoFormatError("this is a mail that was copied or saved as text; save it as .eml")
    raise NoFormatError(
        "the format was not recognised; write each turn as `Name: text`, or name it with --from"
    )
