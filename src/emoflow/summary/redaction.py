"""Masking speakers' names, addresses and numbers. A text keeps its length, so spans still hold."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from emoflow.core.conversation import Analysis, Utterance
from emoflow.core.spans import blank_out
from emoflow.formats.messages import AGENT, CUSTOMER, role_of

MASK = "•"

_TOKEN = re.compile(r"\S+")
_PRIVATE = re.compile(r"[\d@＠]|://|^\W*www\.", re.IGNORECASE)
_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f])+")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2,8}")
_NOT_NAMES = frozenset("speaker the and of from team com".split())


class Redactor:
    def __init__(self, speakers: Iterable[str]) -> None:
        """`speakers` are those of all conversations, who may be spoken of in any."""
        self._everyone = _name_words(speakers)
        self._aliases: dict[str, str] = {}

    def text(self, text: str, present: frozenset[str] = frozenset()) -> str:
        """A name of someone who is not `present` is known by its capital: Bill, but not a bill."""

        def word(found: re.Match[str]) -> str:
            folded = _folded(found[0])
            if folded in present or (folded in self._everyone and not found[0].islower()):
                return MASK * len(found[0])
            return self._within(found[0])

        text = _TOKEN.sub(lambda t: MASK * len(t[0]) if _PRIVATE.search(t[0]) else t[0], text)
        return _WORD.sub(word, text)

    def label(self, value: str) -> str:
        """A column's value, which may be a name in any case."""
        return self.text(value, self._everyone)

    def _within(self, word: str) -> str:
        """In a script with no spaces, a name is part of a longer run of letters."""
        if not _UNSPACED.search(word):
            return word
        letters = list(word)
        for start in range(len(word)):
            for end in range(start + 2, min(start + 8, len(word)) + 1):
                if word[start:end] in self._everyone:
                    letters[start:end] = MASK * (end - start)
        return "".join(letters)

    def alias(self, speaker: str) -> str:
        """The same for a speaker wherever they appear."""
        if _is_role(speaker):
            return speaker
        return self._aliases.setdefault(_folded(speaker), f"Speaker {len(self._aliases) + 1}")

    def analysis(self, given: Analysis, number: int) -> Analysis:
        """Built anew from what is safe: ids, file names, cues and reasoning may all name people."""
        present = _name_words(filter(None, set(given.speakers)))
        turns = tuple(
            Utterance(
                id=turn.id,
                speaker=turn.speaker and self.alias(turn.speaker),
                # What no model read is mostly signatures and quoted mail.
                text=blank_out(self.text(turn.text, present), turn.skip),
                emotion=turn.emotion,
                confidence=turn.confidence,
                feeling=turn.feeling,
                scores=turn.scores,
                role=turn.role and self.text(turn.role, present),
                start_s=turn.start_s,
                sent_at=turn.sent_at,
                skip=turn.skip,
            )
            for turn in given.utterances
        )
        links = tuple(replace(link, span_text=None, extra={}) for link in given.triplets)
        return Analysis(
            id=f"conversation {number + 1}", model=given.model, utterances=turns, triplets=links
        )


def _name_words(speakers: Iterable[str]) -> frozenset[str]:
    words = (_folded(word) for name in speakers for word in _WORD.findall(name))
    return frozenset(w for w in words if len(w) > 1 and w not in _NOT_NAMES and not _is_role(w))


def _is_role(name: str) -> bool:
    return name.isalpha() and role_of(name) in (AGENT, CUSTOMER)


def _folded(word: str) -> str:
    """Without case and accents, which people leave off when they type a name."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return unicodedata.normalize(
        "NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
    )
