"""From a cause's words to the phrase that is grouped by meaning.

The words that a model marks are often only the feeling itself: "Thank you!", "That's great",
"Oh no". They name no cause, and would be the largest themes of any corpus.
"""

import re
from pathlib import Path

_MOST_CHARS = 300
_STOCK = frozenset(
    word
    for line in Path(__file__).with_name("stock_words.txt").read_text("utf-8").splitlines()
    for word in line.partition("#")[0].split()
)
_CLAUSE_END = re.compile(r"(?<=[.,;:!?…])\s+|\n")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\S*\d\S*")
_LOOSE = re.compile(r"\s+(?=[.,;:!?])|\s*(['’])\s*(?=(?:s|t|m|d|re|ve|ll)\b)")
_THANKS = re.compile(r"^(?:many )?thank(?:s| you)(?: (?:so|very) much| a lot)? for ")


def phrase(words: str, names: frozenset[str]) -> str | None:
    """The clauses that say something, or None. `names` are the words of the speakers' names."""
    text = _LOOSE.sub(lambda found: "'" if found[1] else "", plain(words))
    telling = (
        _THANKS.sub("", clause)
        for clause in _CLAUSE_END.split(text)
        if any(w not in _STOCK and w not in names for w in _WORD.findall(clause))
    )
    return " ".join(telling).strip(" .,;:!?") or None


def plain(words: str) -> str:
    """In lower case and with no numbers, so that order 41 and order 97 are one phrase."""
    text = words[:_MOST_CHARS].lower().encode(errors="ignore").decode()
    return " ".join(_NUMBER.sub("", text).split())


def name_words(speakers: tuple[str | None, ...]) -> frozenset[str]:
    return frozenset(_WORD.findall(" ".join(filter(None, set(speakers))).lower()))
