"""What went wrong with single utterances, told once for each cause."""

import logging
from collections import defaultdict

from emoflow.core.conversation import Conversation
from emoflow.core.errors import short_list, short_repr

log = logging.getLogger(__name__)


class Problems:
    def __init__(self, conversation: Conversation, outcome: str) -> None:
        self._place = (
            f"{conversation.source or 'the input'}: conversation {short_repr(conversation.id)}"
        )
        self._outcome = outcome
        self._ids: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, id: int, cause: Exception) -> None:
        self._ids[str(cause)].append(id)

    def report(self) -> int:
        """Gives the number of utterances."""
        for cause, ids in self._ids.items():
            which = f"utterance{'s' * (len(ids) > 1)} {short_list(sorted(ids))}"
            log.warning("%s, %s: %s: %s", self._place, which, self._outcome, cause)
        return sum(map(len, self._ids.values()))
