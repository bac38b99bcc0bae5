"""The last step for every format: add sources, ids and roles, and log how the file was read."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

from emoflow.core.conversation import Conversation, content_id
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.formats.document import FAULTY_RECORDS, Document, NoConversationError
from emoflow.formats.messages import SpeakerRoles
from emoflow.formats.options import ReadOptions
from emoflow.scratch import DiskCounter

log = logging.getLogger(__name__)


def finish_reading(
    document: Document, format: str, found: Iterable[Conversation]
) -> Iterator[Conversation]:
    conversations = utterances = without_speaker = 0
    with error_context(document.name):
        for conversation in _with_ids_and_roles(found, document):
            conversations += 1
            utterances += len(conversation.utterances)
            without_speaker += conversation.speakers.count(None)
            yield conversation
        if not conversations and FAULTY_RECORDS in document.left_out:
            return
        if not conversations:
            reasons = f", only {', '.join(document.left_out)}" if document.left_out else ""
            raise NoConversationError(f"there is no conversation in it{reasons}; give another file")
    if document.options.announce:
        how = "; ".join([format, *dict.fromkeys(document.findings)])
        sizes = (conversations, utterances)
        log.info("%s: read as %s; conversations: %d, utterances: %d", document.name, how, *sizes)
    document.report_left_out()
    if without_speaker:
        document.warn(
            f"utterances whose speaker is unknown, left out of emotion shifts: {without_speaker}"
        )


def _with_ids_and_roles(
    conversations: Iterable[Conversation], document: Document
) -> Iterator[Conversation]:
    """Give each conversation its source, an id that is unique in it, and the user's roles."""
    seen = DiskCounter()
    for conversation in conversations:
        source, id = conversation.source or document.name, conversation.id
        with document.skip_bad_record():
            _, occurrence = seen.add(source, id)
            if occurrence > 1:
                # Two chats that both say only "Thanks!" get the same content id, and that is fine.
                if id != content_id(conversation.utterances):
                    raise InputError(f"two conversations have the id {short_repr(id)}; change one")
                id = f"{id}-{occurrence}"
            yield _with_roles(replace(conversation, source=source, id=id), document.options)


def _with_roles(conversation: Conversation, options: ReadOptions) -> Conversation:
    roles = SpeakerRoles(options.speaker_roles)
    utterances = []
    for utterance in conversation.utterances:
        role = None if utterance.role else roles.of(utterance.speaker)
        utterances.append(replace(utterance, role=role) if role else utterance)
    return replace(conversation, utterances=tuple(utterances))
