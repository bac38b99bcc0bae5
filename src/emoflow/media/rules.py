"""Check a model's cue against the rules of the prompt. The word lists cover English only.

The messages are logged, so they never quote the cue.
"""

import re
from collections.abc import Collection, Iterable

from emoflow.chat.client import UnusableError
from emoflow.media.clips import Kind

_MAX_CUE_CHARS = 1200
_MIN_QUOTE_WORDS = 4
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+(?:'\w+)?")
_QUOTES = re.compile(r"""["“”„«»「」]|(?<!\w)['‘]\w""")
_OTHER_MODALITY_WORDS = {
    "audio": r"faces?|facial|gaz(?:e|es|ing)|glanc\w+|eyes?|eyebrows?|gestur\w+|posture"
    r"|nod(?:s|ding)?|frown\w*|look(?:s|ing) (?:at|away)|visibl[ey]|camera|wear(?:s|ing)",
    "video": r"voices?|vocal|loud\w*|pitch|shout\w*|whisper\w*|sigh(?:s|ing)?|laughter|audibl[ey]"
    r"|sound\w*|heard?|(?<!skin )tone|speech rate",
}
_GUESSED_MOTIVE = re.compile(
    r"\b(?:think(?:s|ing)|remember\w*|mock\w*|sarcas\w+|dismissive\w*|trigger\w*|tr(?:ies|ying) to"
    r"|wants? to|intend\w*|pretend\w*|realis\w+|realiz\w+)\b",
    re.IGNORECASE,
)
_GENERIC_NAMES = frozenset(
    "agent all and another assistant both caller channel customer everyone girl guy listener man"
    " other others person speaker the unknown user voice woman".split()
)


def name_words(speakers: Iterable[str | None]) -> set[str]:
    """The words in the speakers' names, in lower case, without generic ones such as "agent"."""
    words = (word for name in set(speakers) for word in re.findall(r"[^\W\d_]{2,}", name or ""))
    return {word.casefold() for word in words} - _GENERIC_NAMES


def check_cue(text: str, kind: Kind, spoken_text: str, names: Collection[str]) -> str:
    """Return the cue on one line, or raise UnusableError. `spoken_text` is the utterance's text."""
    cue = " ".join(text.split())
    if len(cue) > _MAX_CUE_CHARS or re.search(r"\n\s*(?:\n|[-*•#]|\d\.)", text.strip()):
        raise UnusableError("it was not one short paragraph")
    if not 2 <= len(_SENTENCE_BREAK.split(cue)) <= 5:
        raise UnusableError("it did not have two to five sentences")
    if fault := _broken_rule(cue, kind, spoken_text, names):
        raise UnusableError(fault)
    return cue


def keep_valid_sentences(text: str, spoken_text: str, names: Collection[str]) -> str:
    """Keep the complete sentences that break no rule.

    This is for a video model that is too small to correct its answer when asked again.
    """
    sentences = dict.fromkeys(_SENTENCE_BREAK.split(" ".join(text.split())))
    kept = [
        s for s in sentences if s.endswith(".") and not _broken_rule(s, "video", spoken_text, names)
    ]
    if not kept:
        raise UnusableError("no sentence of it kept the rules")
    return " ".join(kept[:5])


def _broken_rule(cue: str, kind: Kind, spoken_text: str, names: Collection[str]) -> str | None:
    if _QUOTES.search(cue) or _word_ngrams(spoken_text) & _word_ngrams(cue):
        return "it quoted what was said"
    # Only words with a capital count, so that a speaker called Rose is not found in "pitch rose".
    cue_words = re.findall(r"[^\W\d_]{2,}", cue)
    if any(word.casefold() in names for word in cue_words if not word[0].islower()):
        return "it named someone"
    if re.search(rf"\b(?:{_OTHER_MODALITY_WORDS[kind]})\b", cue, re.IGNORECASE):
        return f"it told of what can only be {'seen' if kind == 'audio' else 'heard'}"
    return "it guessed at thoughts or motives" if _GUESSED_MOTIVE.search(cue) else None


def _word_ngrams(text: str) -> set[tuple[str, ...]]:
    """Every sequence of words that is long enough to count as a quotation."""
    words = _WORD.findall(text.casefold().replace("’", "'"))
    return set(zip(*(words[n:] for n in range(_MIN_QUOTE_WORDS)), strict=False))
