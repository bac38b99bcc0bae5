"""Zendesk's comments without their tickets: pages of comments, of audits or of ticket events."""

from collections import ChainMap, defaultdict
from collections.abc import Iterator
from typing import Any

from emoflow.core.conversation import Conversation
from emoflow.core.errors import error_context
from emoflow.core.fields import expect, optional
from emoflow.formats.document import Document
from emoflow.formats.helpdesks import zendesk_comments
from emoflow.formats.helpdesks.tickets import ticket_to_conversation
from emoflow.formats.helpdesks.zendesk_comments import is_comment

# The key of a page's updates, and the key of the events in each update.
_EVENT_LISTS = {"audits": "events", "ticket_events": "child_events"}
_COMMENT_TYPES = ("Comment", "VoiceComment", "FacebookComment")


def recognises(document: Document) -> bool:
    match document.first_object:
        case {"comments": [{"public": _} as comment, *_]}:
            return is_comment(comment) and not document.options.names_a_column
    return is_page(document)


def is_page(document: Document) -> bool:
    """Whether the file names its tickets, so that it can be read together with other files."""
    match document.first_object:
        case {"audits": [{"events": list()}, *_]} | {"ticket_events": [{"child_events": _}, *_]}:
            return True
    return False


def read(document: Document) -> Iterator[Conversation]:
    users = ChainMap({}, zendesk_comments.USERS_FILE.records_beside(document))
    comments_by_ticket: defaultdict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
    # A page of comments does not name its ticket. It has the same one as a page that it continues.
    finished_lists, is_unfinished = 0, False
    for place, value in document.json_items():
        with document.skip_bad_record(), error_context(place):
            page = expect(value, dict, "it")
            users.update(zendesk_comments.listed_users(page))
            for ticket_id, comment in _comments(page):
                id = str(ticket_id or "")
                comments = comments_by_ticket[id, 0 if id else finished_lists]
                # Pages of an incremental export overlap.
                comments[str(comment.get("id") or f"number {len(comments)}")] = comment
            is_unfinished = _has_next_page(page)
            finished_lists += not is_unfinished
    if is_unfinished:
        document.warn("the last page says that there are more; add them to the file to read all")
    for (id, number), comments in comments_by_ticket.items():
        with document.skip_bad_record(), error_context(f"ticket {id or number + 1}"):
            messages = zendesk_comments.to_messages(comments.values(), users, {}, document)
            yield from ticket_to_conversation(messages, id, {}, document)


def _comments(page: dict[str, Any]) -> Iterator[tuple[object, dict[str, Any]]]:
    """Each comment with its ticket's id."""
    for comment in _objects(page, "comments"):
        yield comment.get("ticket_id"), comment
    for updates, events in _EVENT_LISTS.items():
        for update in _objects(page, updates):
            shared = {
                "author_id": update.get("author_id") or update.get("updater_id"),
                "created_at": update.get("created_at") or update.get("timestamp"),
            }
            for event in _objects(update, events):
                if (event.get("event_type") or event.get("type")) in _COMMENT_TYPES:
                    yield update.get("ticket_id"), shared | event


def _objects(holder: dict[str, Any], key: str) -> Iterator[dict[str, Any]]:
    for item in optional(holder, key, list) or []:
        yield expect(item, dict, f'an item of "{key}"')


def _has_next_page(page: dict[str, Any]) -> bool:
    match page:
        case {"end_of_stream": True}:
            return False
        case {"next_page": str()} | {"meta": {"has_more": True}}:
            return True
    return False
