"""What a person decided about a record, as its `review` holds it. See docs/review.md."""

from collections.abc import Mapping

from emoflow.core.conversation import Conversation

VERSION = 1
ACCEPTED, EDITED, REGENERATE = "accepted", "edited", "regenerate"


def status(conversation: Conversation) -> str | None:
    """None where nobody has decided, or where `review` has a form of someone else's."""
    review = conversation.review
    if isinstance(review, Mapping) and review.get("version") == VERSION:
        return next((s for s in (ACCEPTED, EDITED, REGENERATE) if s == review.get("status")), None)
    return None


def is_approved(conversation: Conversation) -> bool:
    return status(conversation) in (ACCEPTED, EDITED)
