"""Logging an unexpected error without any of the user's text."""

import logging
import traceback
from pathlib import Path

log = logging.getLogger(__name__)


def log_failure(error: BaseException) -> str:
    """Log where it happened, but not its message, which may quote the conversation.

    Returns the message for the caller.
    """
    frames = (
        f"{Path(f.filename).name}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)
    )
    log.error("a request failed with %s at %s", type(error).__name__, " > ".join(frames))
    return "emoflow failed on this request; the service's log says where"
