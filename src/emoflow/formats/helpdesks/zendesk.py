"""Zendesk's tickets with their comments: its full JSON export, or saved responses of its API."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import InputError, error_context
from emoflow.core.fields import expect
from emoflow.formats.document import Document
from emoflow.formats.helpdesks import zendesk_comments
from emoflow.formats.helpdesks.tickets import ticket_to_conversation
from emoflow.formats.helpdesks.zendesk_comments import User, filled_fields, is_comment
from emoflow.formats.responses import Record, to_record

_TRIED_TICKETS = 100


class _Ticket(Record):
    id: int | str = ""
    description: str = ""
    created_at: str | float | None = None
    requester_id: int | str = ""
    assignee_id: int | str = ""
    requester: User | str = ""
    assignee: User | str = ""
    submitter: User | str = ""
    collaborator: list[User] = []


def recognises(document: Document) -> bool:
    # A user who names a column wants the file read as a table.
    if not document.is_json or document.options.names_a_column:
        return False
    pages = (page for _, page in document.json_items() if isinstance(page, dict))
    for page in islice(pages, _TRIED_TICKETS):
        beside = _comments(page)
        tickets = (ticket for ticket in _tickets(page) if isinstance(ticket, dict))
        if any(_has_comments(ticket, beside) for ticket in islice(tickets, _TRIED_TICKETS)):
            return True
    return False


def _has_comments(ticket: dict[str, Any], comments_beside: list[Any]) -> bool:
    """Whether the ticket has comments with Zendesk's keys. Others are read as a table."""
    comments = _comments(ticket) or comments_beside
    has_zendesk_keys = "requester_id" in ticket or "via" in ticket
    if not comments:
        return has_zendesk_keys and "comments" in ticket and "description" in ticket
    return is_comment(comments[0]) and (has_zendesk_keys or "public" in comments[0])


def read(document: Document) -> Iterator[Conversation]:
    exported_users = zendesk_comments.USERS_FILE.records_beside(document)
    for place, value in document.json_items():
        tickets = []
        with document.skip_bad_record(), error_context(place):
            page = expect(value, dict, "it")
            users = ChainMap(zendesk_comments.listed_users(page), exported_users)
            tickets = _tickets_with_comments(page, document)
        for number, (ticket, comments) in enumerate(tickets, 1):
            where = f"{place}, ticket {number}" if len(tickets) > 1 else place
            with document.skip_bad_record(), error_context(where):
                yield from _read_ticket(ticket, comments, users, document)


def _tickets(page: dict[str, Any]) -> list[Any]:
    """A page is a ticket itself, or has one ticket or a list of them."""
    for key in ("ticket", "tickets", "results"):
        if isinstance(found := page.get(key), dict | list):
            return found if isinstance(found, list) else [found]
    return [page] if page.keys() & {"id", "ticket_id", "subject", "description"} else []


def _comments(holder: Mapping[str, Any]) -> list[Any]:
    """The comments can be a list, the API's response with that list, or lists by ticket id."""
    match holder.get("comments"):
        case list(comments) | {"comments": list(comments)}:
            return comments
        case dict(lists):
            return [
                {"ticket_id": id} | comment
                for id, comments in lists.items()
                if isinstance(comments, list)
                for comment in comments
                if isinstance(comment, dict)
            ]
    return []


def _tickets_with_comments(
    page: dict[str, Any], document: Document
) -> list[tuple[dict[str, Any], list[Any]]]:
    """A ticket's comments are inside it, or beside it on the page."""
    tickets = [expect(ticket, dict, "a ticket") for ticket in _tickets(page)]
    if not tickets and not page.keys() & {"tickets", "results"}:
        raise InputError("this is not a ticket; remove it")
    found = [(ticket, list(_comments(ticket))) for ticket in tickets]
    if tickets and tickets[0] is page:
        return found
    comments_by_id = {str(ticket.get("id")): comments for ticket, comments in found}
    only_id = tickets[0].get("id") if len(tickets) == 1 else ""
    for comment in _comments(page):
        id = str(expect(comment, dict, "a comment").get("ticket_id") or only_id)
        if id in comments_by_id:
            comments_by_id[id].append(comment)
        else:
            document.leave_out('comments whose "ticket_id" is missing, or is not in the file')
    return found


def _read_ticket(
    fields: dict[str, Any], comments: list[Any], users: ChainMap[str, User], document: Document
) -> Iterator[Conversation]:
    ticket = to_record(fields, _Ticket)
    people = (ticket.requester, ticket.assignee, ticket.submitter, *ticket.collaborator)
    users = users.new_child({str(p.id): p for p in people if isinstance(p, User) and p.name})
    requester = _id(ticket.requester) or ticket.requester_id
    roles = zendesk_comments.implied_roles(requester, _id(ticket.assignee) or ticket.assignee_id)
    # The description is a copy of the first comment, so it is read only if that is missing.
    if _lacks_description(ticket, comments):
        opening = {"author_id": requester, "body": ticket.description}
        comments = [opening | {"created_at": ticket.created_at}, *comments]
    messages = zendesk_comments.to_messages(comments, users, roles, document)
    id = str(ticket.id or fields.get("ticket_id") or "")
    return ticket_to_conversation(
        messages, id, filled_fields(fields, "comments", "users"), document
    )


def _id(person: User | str) -> int | str:
    return person.id if isinstance(person, User) else ""


def _lacks_description(ticket: _Ticket, comments: list[Any]) -> bool:
    """Whether no comment has the description's words, or was made with the ticket."""
    words = ticket.description.split()
    return bool(words) and not any(
        str(comment.get("body") or comment.get("plain_body")).split() == words
        or (ticket.created_at and comment.get("created_at") == ticket.created_at)
        for comment in comments
        if isinstance(comment, dict)
    )
