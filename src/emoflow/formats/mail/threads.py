"""Group mails into threads, and put each thread in order."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context, short_repr
from emoflow.formats.document import Document
from emoflow.formats.mail.parsing import Mail
from emoflow.formats.messages import to_conversation
from emoflow.formats.replies import path_to
from emoflow.formats.times import with_time_zone
from emoflow.scratch import DiskCounter, DiskList


class _Entry(NamedTuple):
    """What is held in memory for each mail. Its text waits on disk."""

    time: float
    position: int
    topic: tuple[str, frozenset[str]]
    """Its subject, and the two people between whom it was sent."""
    is_unlinked_reply: bool


class Threads:
    """Collects mails in any order, from any number of files."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._mails: DiskList[Mail] = DiskList()
        self._seen = DiskCounter()
        self._entries: list[_Entry] = []
        self._links: dict[Hashable, Hashable] = {}
        """Links each mail's position and each id towards the one key that stands for its thread."""

    def add(self, mail: Mail) -> None:
        message = mail.message
        is_identified = mail.id or message.sent
        _, copies = self._seen.add(mail.id, mail.sender, str(message.sent), message.text)
        if copies > 1 and is_identified:
            self.document.leave_out("copies of a mail")
            return
        position = len(self._mails)
        self._mails.append(mail)
        for id in filter(None, (mail.id, *mail.ancestors, *mail.provider_threads)):
            self._join(position, id)
        time = with_time_zone(message.sent).timestamp() if message.sent else math.inf
        topic = (mail.subject.casefold(), frozenset((mail.sender, mail.recipient)))
        is_unlinked_reply = mail.has_reply_prefix and not mail.ancestors
        self._entries.append(_Entry(time, position, topic, is_unlinked_reply))

    def __len__(self) -> int:
        return len(self._entries)

    def conversations(self) -> Iterator[Conversation]:
        entries = sorted(self._entries, key=lambda entry: (entry.time, entry.is_unlinked_reply))
        # The subject alone is not enough: many customers write "Refund" to the same address.
        latest_by_topic: dict[tuple[str, frozenset[str]], int] = {}
        for entry in entries:
            if entry.is_unlinked_reply and entry.topic in latest_by_topic:
                self._join(entry.position, latest_by_topic[entry.topic])
            latest_by_topic[entry.topic] = entry.position
        threads = defaultdict(list)
        for entry in entries:
            threads[self._thread_of(entry.position)].append(entry.position)
        for positions in threads.values():
            with self.document.skip_bad_record():
                mails = _parents_first([self._mails[position] for position in positions])
                yield from self._to_conversation(mails)

    def _thread_of(self, key: Hashable) -> Hashable:
        while (above := self._links.setdefault(key, key)) != key:
            # Each step halves the path, which keeps long threads fast.
            self._links[key] = self._links[above]
            key = self._links[key]
        return key

    def _join(self, first: Hashable, second: Hashable) -> None:
        self._links[self._thread_of(first)] = self._thread_of(second)

    def _to_conversation(self, mails: list[Mail]) -> Iterator[Conversation]:
        names = {mail.sender: mail.message.speaker for mail in mails if mail.message.speaker}
        messages = []
        for mail in mails:
            if mail.reason_to_omit:
                self.document.leave_out(mail.reason_to_omit)
            else:
                if mail.sender and not mail.message.speaker:
                    mail.message.speaker = names.get(mail.sender, mail.sender)
                messages.append(mail.message)
        first = mails[0]
        # The first mail's id stays the same in a later export, even one that lacks that mail.
        id = first.ancestors[0] if first.ancestors else first.id
        with error_context(f"thread {short_repr(id)}"):
            meta = {"subject": first.subject} if first.subject else {}
            yield from to_conversation(messages, id, meta)


def _parents_first(mails: list[Mail]) -> list[Mail]:
    """Keep the order of time, but never put a reply before its parent: clocks can be wrong."""
    positions = {mail.id: position for position, mail in enumerate(mails) if mail.id}
    parents = {
        position: next((positions[id] for id in reversed(mail.ancestors) if id in positions), None)
        for position, mail in enumerate(mails)
    }
    ordered: dict[int, None] = {}
    for position in parents:
        ordered |= dict.fromkeys(path_to(position, parents, done=ordered))
    return [mails[position] for position in ordered]
