"""What every reader's conversations go through: sources, ids, roles, and a word on the reading."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

from emoflow.core.conversation import Conversation, content_id
from emoflow.core.errors import InputError, error_context, short_repr
from emoflow.formats.document import FAULTY, Document, NoConversationError
from emoflow.formats.messages import AGENT, CUSTOMER, role_of, speaker_name
from emoflow.formats.options import EVERYONE_ELSE, ReadOptions
from emoflow.scratch import DiskCounter

log = logging.getLogger(__name__)


def finish_reading(
    document: Document, format: str, found: Iterable[Conversation]
) -> Iterator[Conversation]:
    conversations = utterances = unknown = 0
    with error_context(document.name):
        for conversation in _identified(found, document):
            conversations += 1
            utterances += len(conversation.utterances)
            unknown += conversation.speakers.count(None)
            yield conversation
        if not conversations and FAULTY in document.left_out:
            return
        if not conversations:
            reasons = f" but {', '.join(document.left_out)}" if document.left_out else ""
            raise NoConversationError(f"there is no conversation in it{reasons}; give another file")
    if document.options.announce:
        how = "; ".join([format, *dict.fromkeys(document.findings)])
        sizes = (conversations, utterances)
        log.info("%s: read as %s; conversations: %d, utterances: %d", document.name, how, *sizes)
    document.report_left_out()
    if unknown:
        document.warn(f"utterances whose speaker is unknown, and so in no emotion shift: {unknown}")


def _identified(
    conversations: Iterable[Conversation], document: Document
) -> Iterator[Conversation]:
    """Each with its source, an id that is unique there, and the roles that the user gave."""
    seen = DiskCounter()
    for found in conversations:
        source, id = found.source or document.name, found.id
        with document.skip_bad_record():
            _, copy = seen.add(source, id)
            if copy > 1:
                # Ids made from content are the same for two chats that both say only "Thanks!".
                if id != content_id(found.utterances):
                    raise InputError(f"two conversations have the id {short_repr(id)}; change one")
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
