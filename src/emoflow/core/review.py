"""A reviewer's decision about a record, as stored in its `review`. See docs/review.md."""

from collections.abc import Mapping

from emoflow.core.conversation import Conversation

VERSION = 1
ACCEPTED, EDITED, REGENERATE = "accepted", "edited", "regenerate"


def status(conversation: Conversation) -> str | None:
    """The reviewer's decision. None if there is none, or if `review` is not in emoflow's form."""
    review = conversation.review
    if isinstance(review, Mapping) and review.get("version") == VERSION:
        return next((s for s in (ACCEPTED, EDITED, REGENERATE) if s == review.get("status")), None)
    return None


def is_approved(conversation: Conversation) -> bool:
    return status(conversation) in (ACCEPTED, EDITED)
