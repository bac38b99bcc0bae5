"""Shared by ChatGPT and Claude: an edited question or a new answer starts a branch of the chat."""

from collections.abc import Mapping

from emoflow.formats.document import Document
from emoflow.formats.replies import path_to


def current_branch(
    parents: Mapping[str, str | None], current: str | None, document: Document
) -> list[str]:
    """The ids from the first message to `current`. `parents` lists the messages, oldest first.

    If the export names no current message, the newest one that has no reply is used.
    """
    if current not in parents:
        answered = set(parents.values())
        last_messages = [id for id in parents if id not in answered] or list(parents)
        current = last_messages[-1] if last_messages else None
    branch = path_to(current, parents)
    for _ in range(len(parents) - len(branch)):
        document.leave_out("messages on other branches")
    return branch
