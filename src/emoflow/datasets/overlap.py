"""Find training conversations that are copies, or near copies, of a held-out conversation."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from emoflow.core.conversation import Conversation
from emoflow.formats.messages import AGENT

# Each Chinese or Japanese character counts as a word, because those languages use no spaces.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_PHRASE_WORDS = 4
_MIN_SHARED_FRACTION = 0.5


class HeldOut:
    def __init__(self, conversations: Iterable[Conversation]) -> None:
        self._phrase_counts: list[int] = []
        self._indexes_by_phrase: defaultdict[str, list[int]] = defaultdict(list)
        for index, conversation in enumerate(conversations):
            phrases = _phrases(conversation)
            self._phrase_counts.append(len(phrases))
            for phrase in phrases:
                self._indexes_by_phrase[phrase].append(index)

    def is_copied_by(self, conversation: Conversation) -> bool:
        """Whether it shares at least half of the shorter one's phrases with a held-out one."""
        phrases = _phrases(conversation)
        shared = Counter(
            index for phrase in phrases for index in self._indexes_by_phrase.get(phrase, ())
        )
        return any(
            count >= _MIN_SHARED_FRACTION * min(len(phrases), self._phrase_counts[index])
            for index, count in shared.items()
        )


def _phrases(conversation: Conversation) -> set[str]:
    """Every sequence of four words, ignoring letter case, punctuation and turn boundaries.

    Agents' turns are left out, because agents follow the same script in unrelated conversations.
    """
    turns = [u for u in conversation.utterances if u.role != AGENT] or conversation.utterances
    words = [word for u in turns for word in _WORD.findall(u.text.casefold())]
    starts = range(max(len(words) - _PHRASE_WORDS + 1, 1))
    return {" ".join(words[start : start + _PHRASE_WORDS]) for start in starts}
