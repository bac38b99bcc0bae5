"""Collect errors of single utterances, and log one warning for each cause."""

import logging
from collections import defaultdict

from emoflow.core.conversation import Conversation
from emoflow.core.errors import short_list, short_repr

log = logging.getLogger(__name__)


class Problems:
    def __init__(self, conversation: Conversation, consequence: str) -> None:
        """`consequence` says what the user does not get, such as "no audio cue"."""
        self._place = (
            f"{conversation.source or 'the input'}: conversation {short_repr(conversation.id)}"
        )
        self._consequence = consequence
        self._ids_by_cause: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, id: int, cause: Exception) -> None:
        self._ids_by_cause[str(cause)].append(id)

    def report(self) -> int:
        """Log the warnings, and return the number of utterances that had a problem."""
        for cause, ids in self._ids_by_cause.items():
            noun = "utterance" if len(ids) == 1 else "utterances"
            utterances = f"{noun} {short_list(sorted(ids))}"
            log.warning("%s, %s: %s: %s", self._place, utterances, self._consequence, cause)
        return sum(map(len, self._ids_by_cause.values()))
