"""From a cause's words to the phrase that is grouped by meaning.

The words that a model marks are often only the feeling itself: "Thank you!", "That's great",
"Oh no". These stock phrases name no cause, and would be the largest themes of any corpus.
"""

import re
from pathlib import Path

STOCK_WORDS = frozenset(
    word
    for line in Path(__file__).with_name("stock_words.txt").read_text("utf-8").splitlines()
    for word in line.partition("#")[0].split()
)
MAX_CHARS = 300

_CLAUSE_END = re.compile(r"(?<=[.,;:!?…])\s+|\n")
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER_OR_LINK = re.compile(r"[\d@]|://")
# Some data sets write "that ' s great !".
_EXTRA_SPACE = re.compile(r"\s+(?=[.,;:!?])|\s*(')\s*(?=(?:s|t|m|d|re|ve|ll)\b)")
_THANKS = re.compile(r"^(?:many )?thank(?:s| you)(?: (?:so|very) much| a lot)? for ")


def cause_phrase(words: str, names: frozenset[str]) -> str | None:
    """The clauses that are not stock phrases, or None. `names` comes from `name_words`."""
    clauses = (
        _THANKS.sub("", clause)
        for clause in _CLAUSE_END.split(normalise(words))
        if any(word not in STOCK_WORDS and word not in names for word in _WORD.findall(clause))
    )
    return " ".join(clauses).strip(" .,;:!?") or None


def normalise(words: str) -> str:
    """Lower case, with no numbers, handles or links, so that order 41 and order 97 are the same."""
    tokens = words[:MAX_CHARS].split()
    return tidy(" ".join(token for token in tokens if not _NUMBER_OR_LINK.search(token)))


def tidy(words: str) -> str:
    """Lower case, with plain apostrophes and with no space before punctuation."""
    # The encoding drops half of an emoji, which the tokenizer would refuse.
    text = " ".join(words.lower().encode(errors="ignore").decode().split()).replace("’", "'")
    return _EXTRA_SPACE.sub(lambda match: "'" if match[1] else "", text)


def name_words(speakers: tuple[str | None, ...]) -> frozenset[str]:
    """The words of the speakers' names, in lower case."""
    return frozenset(_WORD.findall(" ".join(filter(None, set(speakers))).lower()))
