"""Evidence that an upset speaker has recovered: relief, gratitude or a stated fix.

The phrases are English. In other languages, only a model's `feeling` gives evidence.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from emoflow.core.emotions import NEGATIVE
from emoflow.core.spans import blank_out

if TYPE_CHECKING:
    from emoflow.core.conversation import Utterance


def _any_phrase(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b")


_STATED_FIX = _any_phrase(
    r"(?:it|that|this|everything|all)(?: all| finally| just| really)? (?:worked|works)",
    r"(?:works|working|fixed|sorted|solved|resolved|fine) (?:now|again)",
    r"now (?:it |everything )?(?:works|is working|it's working)",
    r"(?:it's|its|that's|thats|it is|is now|all|problem|issue)"
    r"(?: all| now| finally| is)? (?:working|fixed|sorted|solved|resolved)",
    r"(?:fixed|solved|sorted) (?:it|the problem|the issue|my problem)",
    r"did the trick|got it (?:working|to work)|figured it out|back (?:to normal|online)",
)
# A plain "thanks" or "great" is only manners, although some models label it joy.
_GLADNESS = _any_phrase(
    r"thank(?:s| you| u) (?:so|very) much|thanks a (?:lot|ton|million)|many thanks",
    r"thank (?:god|goodness|heavens)|phew|relief|relieved|grateful|appreciated?|lifesaver",
    r"brilliant|perfect|wonderful|fantastic|amazing|awesome|excellent|(?:great|good) news",
)
# With one of these words, a sentence denies the fix, hopes for it, or speaks of an earlier time.
_DOUBT = _any_phrase(
    r"not|no(?! problem| worries)|never|nothing|none|neither|\w+n't",
    r"dont|doesnt|didnt|isnt|cant|wont|hasnt|havent|still|but|only|except",
    r"if|whether|unless|until|till|when|once|how|why|hope|hopefully|hoping|wish",
    r"will|\w+'ll|would|should|might|maybe|want|need|please|make sure|try",
    r"said|says?|told|claims?|thought|supposed|before|yesterday|earlier|ago|last|used to",
)
# Someone who thanks, and also asks or hopes for something, is still waiting for it.
_STILL_WAITING = _any_phrase(r"hope|hopefully|hoping|please|pls|still|in advance|let me know")
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")


def shows_recovery(turn: Utterance, emotion: str) -> bool:
    """Whether this turn, which is labelled `emotion`, shows that a problem is over."""
    if emotion in NEGATIVE:
        return False
    if emotion == "joy" and turn.feeling == "relief":
        return True
    text = blank_out(turn.text, turn.skip).casefold().replace("’", "'")
    is_glad = emotion == "joy" and "?" not in text and not _STILL_WAITING.search(text)
    if is_glad and turn.feeling == "gratitude":
        return True
    return any(
        _STATED_FIX.search(sentence) or (is_glad and _GLADNESS.search(sentence))
        for sentence in _SENTENCE.findall(text)
        if "?" not in sentence and not _DOUBT.search(sentence)
    )
