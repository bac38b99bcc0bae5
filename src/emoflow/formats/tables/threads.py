"""Tables with one row a ticket, whose text may be the ticket's whole thread."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats import times
from emoflow.formats.document import Document, numbered_lines
from emoflow.formats.meetings import otter, transcript, turns
from emoflow.formats.messages import AGENT, CUSTOMER, Message, role_of, to_conversation
from emoflow.formats.tables.cells import as_text
from emoflow.formats.tables.clutter import clutter, line_breaks
from emoflow.formats.tables.columns import THREADS, Columns, column_key
from emoflow.scratch import DiskList


def read_tickets(
    tickets: Iterable[tuple[str | None, Message]],
    texts: DiskList[str],
    columns: Columns,
    document: Document,
) -> Iterator[Conversation]:
    """`texts` are the tickets' own. From all of them it is decided whether cells hold threads."""

    def threads() -> Iterator[list[turns.Turn]]:
        return (_turns(text, document) for text in texts)

    has_threads = any(
        threads() if column_key(columns.text) in THREADS.split() else map(_is_dialogue, threads())
    )
    if has_threads:
        document.findings.append("a thread in each cell")
    stamps = (turn.stamp for thread in threads() for turn in thread if turn.stamp)
    order = times.date_order(stamps if has_threads else (), document.options.date_order)
    for id, ticket in tickets:
        with document.skip_bad_record():
            thread = _turns(ticket.text, document) if has_threads else []
            messages, meta = _messages(ticket, thread, order, columns, document)
            with error_context(ticket.place or "a row"):
                yield from to_conversation(messages, id, meta)


def _messages(
    ticket: Message, thread: list[turns.Turn], order: str, columns: Columns, document: Document
) -> tuple[list[Message], dict[str, Any]]:
    """A row's other columns describe the ticket, so they become the conversation's `meta`."""
    meta = ticket.meta
    opening = as_text(meta.get(columns.opening or ""))
    messages = [] if opening == ticket.text else turns.messages(thread, document, order)
    if messages:
        # Some helpdesks put the newest comment first.
        first, last = messages[0].sent, messages[-1].sent
        if first and last and times.comparable(first) > times.comparable(last):
            messages.reverse()
        meta |= {columns.speaker: ticket.speaker} if columns.speaker and ticket.speaker else {}
        meta |= {columns.time: ticket.sent.isoformat()} if columns.time and ticket.sent else {}
    if not messages:
        # Beside a description, the row's speaker and time are those of the description.
        is_reply = opening not in ticket.text
        messages = [Message(None, ticket.text) if is_reply else replace(ticket, meta={})]
    if opening not in ticket.text:
        messages.insert(0, replace(ticket, text=opening, meta={}))
    for message in messages:
        message.skip = clutter(message.text)
    return messages, meta


def _turns(text: str, document: Document) -> list[turns.Turn]:
    """The cell's turns. Lines that no speaker's name precedes are kept, from an unknown one."""
    lines = list(numbered_lines(line_breaks(text)))
    reader = otter if otter.has_headers(lines) else transcript
    notes = Document(document.name, b"")
    found: list[turns.Turn] = reader.turns(lines, notes)
    if not found:
        return []
    # What a transcript leaves out as titles and sounds is, in a ticket, part of what was written.
    spare = {line for places in notes.left_out.values() for line in places}
    opening = turns.Turn(1, None, None, [])
    starts = {turn.line: turn for turn in found}
    current = opening
    for number, line in lines:
        current = starts.get(number, current)
        if number in spare:
            current.lines.append(line)
    return [opening, *found] if opening.lines else found


def _is_dialogue(thread: Sequence[turns.Turn]) -> bool:
    """A form's `Order: 12` and `Colour: red` are no dialogue: nobody speaks twice or at a time."""
    speakers = [turn.speaker for turn in thread if turn.speaker]
    return len(speakers) > 1 and (
        len(set(speakers)) < len(speakers)
        or all(turn.stamp for turn in thread if turn.speaker)
        or {CUSTOMER, AGENT} <= set(map(role_of, speakers))
    )
