"""What a rule can catch in a model's cue. The rules know English only.

A fault is logged, so it repeats no word of the cue.
"""

import re
from collections.abc import Collection, Iterable

from emoflow.chat.client import UnusableError
from emoflow.media.clips import Kind

_MOST_CHARS = 1200
_QUOTED_WORDS = 4
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:'\w+)?")
_QUOTES = re.compile(r"""["“”„«»「」]|(?<!\w)['‘]\w""")
_OTHER_SENSE = {
    "audio": r"faces?|facial|gaz(?:e|es|ing)|glanc\w+|eyes?|eyebrows?|gestur\w+|posture"
    r"|nod(?:s|ding)?|frown\w*|look(?:s|ing) (?:at|away)|visibl[ey]|camera|wear(?:s|ing)",
    "video": r"voices?|vocal|loud\w*|pitch|shout\w*|whisper\w*|sigh(?:s|ing)?|laughter|audibl[ey]"
    r"|sound\w*|heard?|(?<!skin )tone|speech rate",
}
_READS_MINDS = re.compile(
    r"\b(?:think(?:s|ing)|remember\w*|mock\w*|sarcas\w+|dismissive\w*|trigger\w*|tr(?:ies|ying) to"
    r"|wants? to|intend\w*|pretend\w*|realis\w+|realiz\w+)\b",
    re.IGNORECASE,
)
_NO_NAMES = frozenset(
    "agent all and another assistant both caller channel customer everyone girl guy listener man"
    " other others person speaker the unknown user voice woman".split()
)


def names_of(speakers: Iterable[str | None]) -> set[str]:
    words = (word for name in set(speakers) for word in re.findall(r"[^\W\d_]{2,}", name or ""))
    return {word.casefold() for word in words} - _NO_NAMES


def checked(text: str, kind: Kind, said: str, names: Collection[str]) -> str:
    cue = " ".join(text.split())
    if len(cue) > _MOST_CHARS or re.search(r"\n\s*(?:\n|[-*•#]|\d\.)", text.strip()):
        raise UnusableError("it was not one short paragraph")
    if not 2 <= len(_SENTENCE_BREAK.split(cue)) <= 5:
        raise UnusableError("it did not have two to five sentences")
    if fault := _fault(cue, kind, said, names):
        raise UnusableError(fault)
    return cue


def sound_sentences(text: str, said: str, names: Collection[str]) -> str:
    """For a video model too small to mend an answer: the whole sentences that break no rule."""
    each = dict.fromkeys(_SENTENCE_BREAK.split(" ".join(text.split())))
    kept = [s for s in each if s.endswith(".") and not _fault(s, "video", said, names)]
    if not kept:
        raise UnusableError("no sentence of it kept the rules")
    return " ".join(kept[:5])


def _fault(cue: str, kind: Kind, said: str, names: Collection[str]) -> str | None:
    if _QUOTES.search(cue) or _runs(said) & _runs(cue):
        return "it quoted what was said"
    # With a capital, so that a speaker called Rose does not rule out a pitch that rose.
    written = re.findall(r"[^\W\d_]{2,}", cue)
    if any(word.casefold() in names for word in written if not word[0].islower()):
        return "it named someone"
    if re.search(rf"\b(?:{_OTHER_SENSE[kind]})\b", cue, re.IGNORECASE):
        return f"it told of what can only be {'seen' if kind == 'audio' else 'heard'}"
    return "it guessed at thoughts or motives" if _READS_MINDS.search(cue) else None


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.casefold().replace("’", "'"))
    return set(zip(*(words[n:] for n in range(_QUOTED_WORDS)), strict=False))
