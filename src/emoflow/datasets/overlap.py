"""Find training conversations that copy, or nearly copy, a held-out one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from emoflow.core.conversation import Conversation
from emoflow.formats.messages import AGENT

# A Chinese or Japanese character counts as a word, since no spaces mark words there.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_PHRASE_WORDS = 4
_SHARED = 0.5


class HeldOut:
    def __init__(self, conversations: Iterable[Conversation]) -> None:
        self._sizes: list[int] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for index, conversation in enumerate(conversations):
            phrases = _phrases(conversation)
            self._sizes.append(len(phrases))
            for phrase in phrases:
                self._holders[phrase].append(index)

    def is_copied_by(self, conversation: Conversation) -> bool:
        """Whether it and one held-out conversation share half of the shorter one's phrases."""
        phrases = _phrases(conversation)
        shared = Counter(index for phrase in phrases for index in self._holders.get(phrase, ()))
        return any(
            count >= _SHARED * min(len(phrases), self._sizes[index])
            for index, count in shared.items()
        )


def _phrases(conversation: Conversation) -> set[str]:
    """Every run of four words, whatever the case, the punctuation and the breaks between turns.

    Agents' turns are left out, since they follow the same script in unrelated conversations.
    """
    turns = [u for u in conversation.utterances if u.role != AGENT] or conversation.utterances
    words = [word for u in turns for word in _WORD.findall(u.text.casefold())]
    starts = range(max(len(words) - _PHRASE_WORDS + 1, 1))
    return {" ".join(words[start : start + _PHRASE_WORDS]) for start in starts}
