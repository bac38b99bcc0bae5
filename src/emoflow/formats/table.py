"""The input formats, and reading a file, a folder or an archive in whichever ones it holds."""

import logging
import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from emoflow.core.conversation import Conversation, content_id
from emoflow.core.errors import InputError, at, listed, shown
from emoflow.formats import files, records
from emoflow.formats.benchmarks import ecf, reccon, semeval
from emoflow.formats.chats import discord, discord_text, slack, telegram, whatsapp
from emoflow.formats.document import Document, NoConversationError
from emoflow.formats.logs import convokit, openai, sharegpt
from emoflow.formats.meetings import otter, screenplay, srt, teams, transcript, vtt
from emoflow.formats.messages import AGENT, CUSTOMER, role_of, speaker_name
from emoflow.formats.options import EVERYONE_ELSE, ReadOptions
from emoflow.formats.speech import assemblyai, aws_analytics, aws_transcribe, deepgram, whisper
from emoflow.formats.tables import delimited, json_rows, parquet, xlsx
from emoflow.formats.unread import refuse_unread_kinds

log = logging.getLogger(__name__)


class Reader(Protocol):
    def recognises(self, document: Document) -> bool: ...

    def read(self, document: Document) -> Iterator[Conversation]: ...


# The first that recognises a file reads it: binary formats, JSON, then text from strict to loose.
READERS: dict[str, Reader] = {
    "xlsx": xlsx,
    "parquet": parquet,
    "assemblyai": assemblyai,
    "records": records,
    "semeval": semeval,
    "reccon": reccon,
    "aws-analytics": aws_analytics,
    "aws-transcribe": aws_transcribe,
    "deepgram": deepgram,
    "whisper": whisper,
    "slack": slack,
    "discord": discord,
    "telegram": telegram,
    "openai": openai,
    "sharegpt": sharegpt,
    "convokit": convokit,
    "json-rows": json_rows,
    "discord-text": discord_text,
    "vtt": vtt,
    "teams": teams,
    "srt": srt,
    "ecf": ecf,
    "csv": delimited,
    "whatsapp": whatsapp,
    "otter": otter,
    "transcript": transcript,
    "screenplay": screenplay,
}
_SIDE_FILES = slack.SIDE_FILES | convokit.SIDE_FILES


def read(path: str | Path, options: ReadOptions) -> Iterator[Conversation]:
    """The conversations in a file, a folder, an archive or standard input."""
    yield from read_opened(files.open_path(path, options))


def read_opened(opened: Document | files.Bundle) -> Iterator[Conversation]:
    return read_document(opened) if isinstance(opened, Document) else _read_bundle(opened)


def read_document(document: Document) -> Iterator[Conversation]:
    with at(document.name):
        format = _recognise(document)
        found = list(READERS[format].read(document))
    return finished(document, format, found)


def finished(
    document: Document, format: str, found: Iterable[Conversation]
) -> Iterator[Conversation]:
    """What a reader found, with sources, ids and roles. How the reading went is logged."""
    with at(document.name):
        conversations = list(_identified(found, document))
        if not conversations:
            reasons = f" but {', '.join(document.left_out)}" if document.left_out else ""
            raise NoConversationError(f"there is no conversation in it{reasons}; give another file")
    if document.options.announce:
        how = "; ".join([format, *dict.fromkeys(document.findings)])
        sizes = (len(conversations), sum(len(each.utterances) for each in conversations))
        log.info("%s: read as %s; conversations: %d, utterances: %d", document.name, how, *sizes)
    document.report_left_out()
    if unknown := sum(each.speakers.count(None) for each in conversations):
        document.warn(f"utterances whose speaker is unknown, and so in no emotion shift: {unknown}")
    return iter(conversations)


def _recognise(document: Document) -> str:
    if format := document.options.format:
        if format not in READERS:
            raise InputError(f"{shown(format)} is not a format; use one of {', '.join(READERS)}")
        return format
    refuse_unread_kinds(document.data)
    for name, reader in READERS.items():
        if reader.recognises(document):
            return name
    if document.is_json and not any(document.objects()):
        raise NoConversationError("there is no conversation in it; give another file")
    if document.is_json:
        raise NoConversationError(
            "this JSON is in no format that emoflow knows; name its text with --text-column, or"
            ' write each conversation as {"utterances": [{"speaker": "Ana", "text": "…"}]}'
        )
    raise NoConversationError(
        "the format was not recognised; write each turn as `Name: text`, or name it with --from"
    )


def _identified(
    conversations: Iterable[Conversation], document: Document
) -> Iterator[Conversation]:
    """Each with its source, an id that is unique there, and the roles that the user gave."""
    copies: Counter[tuple[str, str]] = Counter()
    for found in conversations:
        source, id = found.source or document.name, found.id
        copies[source, id] += 1
        if (copy := copies[source, id]) > 1:
            # Ids made from content are the same for two chats that both say only "Thanks!".
            if id != content_id(found.utterances):
                raise InputError(f"two conversations have the id {shown(id)}; change one")
            id = f"{id}-{copy}"
        yield _with_roles(replace(found, source=source, id=id), document.options)


def _with_roles(conversation: Conversation, options: ReadOptions) -> Conversation:
    given = {
        (speaker_name(name) or "").casefold(): role_of(role)
        for name, role in options.speaker_roles.items()
    }
    roles = {CUSTOMER: CUSTOMER, AGENT: AGENT} | given
    utterances = []
    for utterance in conversation.utterances:
        role = None
        if utterance.speaker and not utterance.role:
            role = roles.get(utterance.speaker.casefold(), roles.get(EVERYONE_ELSE))
        utterances.append(replace(utterance, role=role) if role else utterance)
    return replace(conversation, utterances=tuple(utterances))


def _read_bundle(bundle: files.Bundle) -> Iterator[Conversation]:
    """Files with no conversation are reported; a file that has one and is faulty is refused."""
    folders = defaultdict(list)
    for member in bundle.members:
        folders[posixpath.dirname(member)].append(member)
    passed_over: list[str] = []
    found = 0
    for members in folders.values():
        for opened in _opened(bundle, members, passed_over):
            try:
                for conversation in read_opened(opened):
                    found += 1
                    yield conversation
            except NoConversationError as error:
                if posixpath.basename(opened.name) not in _SIDE_FILES:
                    log.warning("left out %s", error)
    if passed_over:
        log.warning("%s: left out media files: %s", bundle.name, listed(passed_over))
    if not found:
        raise NoConversationError(
            f"{bundle.name}: no file in it holds a conversation; check the path"
        )


def _opened(
    bundle: files.Bundle, members: list[str], passed_over: list[str]
) -> Iterator[Document | files.Bundle]:
    """One folder's files. A Slack channel's day files come as one, since threads cross days."""
    days = []
    for member in members:
        if files.is_media(member):
            passed_over.append(member)
            continue
        opened = bundle.open(member)
        if isinstance(opened, Document) and slack.is_day_file(opened):
            days.append(opened)
        else:
            yield opened
    if days:
        yield slack.channel(days)
