"""Shared by Zendesk's readers: who wrote a comment, and what it says."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from emoflow.formats.document import Document
from emoflow.formats.helpdesks.tickets import PRIVATE_NOTES
from emoflow.formats.messages import AGENT, CUSTOMER, SYSTEM, Message, role_of
from emoflow.formats.responses import Record, SideFile, to_record, unwrap

_SYSTEM_USER = "-1"
_BODIES = ("body", "plain_body", "html_body")


class User(Record):
    id: int | str = ""
    name: str = ""
    email: str = ""
    role: str = ""


class _UserList(Record):
    users: list[User] = []


class _Comment(Record):
    author_id: int | str = ""
    author: User | str = ""
    body: str = ""
    plain_body: str = ""
    html_body: str = ""
    public: bool = True
    created_at: str | float | None = None


def is_comment(value: object) -> bool:
    return isinstance(value, dict) and "author_id" in value and not value.keys().isdisjoint(_BODIES)


def listed_users(page: Mapping[str, Any]) -> dict[str, User]:
    """The users that the API adds to a response when they are asked for with `include=users`."""
    users = to_record({"users": page.get("users")}, _UserList).users
    return {str(user.id): user for user in users}


def _exported_users(users_file: Document) -> dict[str, User]:
    return listed_users({"users": [user for _, user in unwrap(users_file, ("users",))]})


USERS_FILE = SideFile("users.json", _exported_users)


def to_messages(
    comments: Iterable[Any],
    users: Mapping[str, User],
    roles: Mapping[str, str],
    document: Document,
) -> Iterator[Message]:
    """`roles` has the roles that the ticket implies, by user id. A user's own role comes first."""
    for fields in comments:
        comment = to_record(fields, _Comment)
        id = str(comment.author_id)
        written = comment.author if isinstance(comment.author, User) else User(name=comment.author)
        author = users.get(id, written)
        role = role_of(author.role) or roles.get(id)
        if id == _SYSTEM_USER:
            document.leave_out(SYSTEM)
        # A customer's mail is marked private when its sender was not yet on the ticket.
        elif not comment.public and role != CUSTOMER:
            document.leave_out(PRIVATE_NOTES)
        else:
            yield Message(
                author.name or author.email or id,
                (comment.body or comment.plain_body or comment.html_body).strip(),
                document.parse_timestamp(comment.created_at),
                role=role,
                meta=filled_fields(fields, *_BODIES),
            )


def implied_roles(requester: int | str, assignee: int | str) -> dict[str, str]:
    roles = {str(assignee): AGENT, str(requester): CUSTOMER}
    return {id: role for id, role in roles.items() if id}


def filled_fields(fields: Mapping[str, Any], *others: str) -> dict[str, Any]:
    """The fields that have a value, without those named in `others`."""
    return {k: v for k, v in fields.items() if k not in others and v not in (None, "", [], {})}
