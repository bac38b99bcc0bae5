"""Tables with one row for each ticket. A cell can hold the ticket's whole thread."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.formats import date_orders, times
from emoflow.formats.document import Document, numbered_lines
from emoflow.formats.meetings import otter, transcript, turns
from emoflow.formats.messages import (
    AGENT,
    CUSTOMER,
    NOT_SPEECH,
    SYSTEM,
    Message,
    role_of,
    to_conversation,
)
from emoflow.formats.tables.cells import as_text
from emoflow.formats.tables.clutter import find_clutter, replace_html_breaks
from emoflow.formats.tables.columns import THREAD_COLUMNS, Columns, column_key
from emoflow.scratch import DiskList


def read_tickets(
    tickets: Iterable[tuple[str | None, Message]],
    texts: DiskList[str],
    columns: Columns,
    document: Document,
) -> Iterator[Conversation]:
    """`texts` has every ticket's text. They are used to decide whether cells hold threads."""

    def threads() -> Iterator[list[turns.Turn]]:
        silent = Document(document.name, b"")
        return (_split_turns(text, silent) for text in texts)

    if column_key(columns.text) in THREAD_COLUMNS.split():
        has_threads = any(threads())
    else:
        has_threads = any(map(_is_dialogue, threads()))
    if has_threads:
        document.findings.append("a thread in each cell")
    stamps = (turn.stamp for thread in threads() for turn in thread if turn.stamp)
    order = date_orders.choose(
        stamps if has_threads else (),
        document,
        lambda order: (_is_newest_first(thread, order) for thread in threads()),
    )
    for id, ticket in tickets:
        with document.skip_bad_record():
            thread = _split_turns(ticket.text, document) if has_threads else []
            messages, meta = _ticket_messages(ticket, thread, order, columns, document)
            with error_context(ticket.place or "a row"):
                yield from to_conversation(messages, id, meta)


def _ticket_messages(
    ticket: Message, thread: list[turns.Turn], order: str, columns: Columns, document: Document
) -> tuple[list[Message], dict[str, Any]]:
    """A row's other columns describe the ticket, so they become the conversation's `meta`."""
    meta = ticket.meta
    opening = as_text(meta.get(columns.opening or ""))
    messages = [] if opening == ticket.text else turns.to_messages(thread, document, order)
    if messages:
        if _is_newest_first(thread, order):
            messages.reverse()
        if columns.speaker and ticket.speaker:
            meta[columns.speaker] = ticket.speaker
        if columns.time and ticket.sent:
            meta[columns.time] = ticket.sent.isoformat()
    if not messages:
        # If the row has a description, its speaker and time belong to that, not to the reply.
        is_reply = opening not in ticket.text
        messages = [Message(None, ticket.text) if is_reply else replace(ticket, meta={})]
    if opening not in ticket.text:
        messages.insert(0, replace(ticket, text=opening, meta={}))
    for message in messages:
        message.skip = find_clutter(message.text)
    return messages, meta


def _is_newest_first(thread: Sequence[turns.Turn], order: str) -> bool:
    """Some helpdesks put the newest comment first."""
    stamps = [turn.stamp or "" for turn in thread if any(turn.lines)] or [""]
    first, last = (times.parse_time(stamp, order) for stamp in (stamps[0], stamps[-1]))
    return bool(first and last and times.with_time_zone(first) > times.with_time_zone(last))


def _split_turns(text: str, document: Document) -> list[turns.Turn]:
    """Split a cell into turns. Lines before the first name become a turn with no speaker."""
    lines = list(numbered_lines(replace_html_breaks(text).split("\n")))
    reader = otter if otter.has_headers(lines) else transcript
    scratch_document = Document(document.name, b"")
    found: list[turns.Turn] = reader.find_turns(lines, scratch_document)
    if not found:
        return []
    for _ in scratch_document.left_out[SYSTEM]:
        document.leave_out(SYSTEM)
    # The transcript reader drops titles and sounds. In a ticket they are real text, so put them
    # back.
    dropped_lines = set(scratch_document.left_out[NOT_SPEECH])
    opening = turns.Turn(1, None, None, [])
    starts = {turn.line: turn for turn in found}
    current = opening
    for number, line in lines:
        current = starts.get(number, current)
        if number in dropped_lines:
            current.lines.append(line)
    return [opening, *found] if opening.lines else found


def _is_dialogue(thread: Sequence[turns.Turn]) -> bool:
    """Whether the turns are a dialogue, and not a form with fields such as `Order: 12`.

    In a dialogue someone speaks twice, or every turn has a time, or a customer and an agent speak.
    """
    speakers = [turn.speaker for turn in thread if turn.speaker]
    return len(speakers) > 1 and (
        len(set(speakers)) < len(speakers)
        or all(turn.stamp for turn in thread if turn.speaker)
        or {CUSTOMER, AGENT} <= set(map(role_of, speakers))
    )
