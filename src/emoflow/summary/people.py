"""Finding people's names: with the recogniser, in greetings and signatures, and from speakers."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from emoflow.core.spans import Span
from emoflow.formats.messages import AGENT, CUSTOMER, role_of
from emoflow.summary.identifiers import mentions_address
from emoflow.summary.phrases import STOCK_WORDS
from emoflow.summary.recogniser import Entity, load_recogniser

# A missed name costs more than a masked product, so the bar is low for a word with a capital.
_MIN_SCORE, _MIN_SURE_SCORE = 0.3, 0.9

_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f])+"
_WORD = re.compile(_LETTERS)
_LINK = re.compile(r"https?://\S+")
_SENTENCE = re.compile(r"(?:[^.!?\n]|(?<=Mr|Ms|Dr)\.|(?<=Mrs)\.|\.(?=\w))+[.!?]*")
# Thai, Japanese, Chinese and Korean.
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]{2}")
_MAX_UNSPACED_CHARS = 8
_NOT_NAMES = frozenset("speaker the and of from team com support bot".split())
_UNLIKELY_NAMES = STOCK_WORDS - {"will", "may", "hope", "don"}
_NAME = rf"(?P<name>{_LETTERS})"
_GREETINGS = "hi hey hello dear hiya morning afternoon evening".split()
_FAREWELLS = "thanks|thank you|thx|cheers|regards|sincerely|bye"
_PLACES_OF_NAMES = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"\b(?:{'|'.join(_GREETINGS)})(?: there)?,? {_NAME}(?= ?[,.!:]|$)",
        rf"\b(?:{_FAREWELLS})[,.!]?\s{{1,4}}{_NAME}(?=[,.!-]|$)",
        rf"\b(?:name is|name's|named|mr|mrs|ms|dr)\.? {_NAME}",
        # A signature, as in "^Kim" or "-Kim B."
        rf"(?:[\^~]|(?<!\w)[-–—_/*]) ?{_NAME}(?: ?\w)?[.!]?[ \t]*(?:\d/\d)?$",
    )
]
_BEFORE_NAME = re.compile(r"\b(?:to|with|from|by|ask|asked|tell|told|call|i'm|am) $", re.I)
_CAPITALS = re.compile(r"\b[A-Z]{2,}(?= [A-Z]{2})|(?<=[A-Z]{2} )[A-Z]{2,}\b")
_MAX_ACRONYM_LETTERS = 4
_SIGNED_INITIALS = re.compile(r"(?:\^|(?<!\S)[-–—~/*])(?P<name>[A-Z]{1,3})\b\.?[ \t]*$", re.M)
_LAST_WORD = re.compile(r"[.!?] +(?P<name>[A-Z][a-z]+)\s*\Z")


class NameFinder:
    """It remembers the sentences that it has read, so use one for one summary only."""

    def __init__(self, speakers: Collection[str]) -> None:
        """`speakers` are those of all conversations, since any conversation may mention them."""
        self._recogniser = load_recogniser()
        self._entities = lru_cache(maxsize=20_000)(self._recogniser.entities)
        self._speaker_words = name_words(speakers)
        self._speaker_pairs = {
            pair
            for speaker in speakers
            for pair in pairwise(map(fold, _WORD.findall(speaker)))
            if self._speaker_words.issuperset(pair)
        }

    def known_names(self, speakers: Iterable[str], texts: Iterable[str]) -> frozenset[str]:
        """The words that name people in one conversation: its speakers, and whom they address."""
        addressed = (span.of(text) for text in texts for span in self._in_usual_places(text))
        return name_words([*speakers, *addressed])

    def find(self, text: str, known: frozenset[str]) -> Iterator[Span]:
        """The names in the text, and the places if it gives an address."""
        # A link is masked anyway, and it would hide a name beside it from the recogniser.
        text = _LINK.sub(lambda link: " " * len(link[0]), text)
        yield from self._in_usual_places(text)
        yield from (Span(*match.span("name")) for match in _SIGNED_INITIALS.finditer(text))
        yield from self._full_names(text)
        has_address = mentions_address(text)
        for sentence in _SENTENCE.finditer(text):
            offset = sentence.start()
            for span in self._in_sentence(sentence[0], known, has_address=has_address):
                yield Span(offset + span.start, offset + span.end)

    def is_in_label(self, label: str) -> bool:
        """Whether a value such as "Kim Lee" or "Tier 1", with no sentence around it, has a name."""
        words = _WORD.findall(label)
        has_digit = any(map(str.isdigit, label))
        if words and not has_digit and all(fold(word) in self._speaker_words for word in words):
            return True
        # Without a sentence, the recogniser takes a word such as "Chat" for a name.
        if all(map(self._recogniser.is_common_word, words)):
            entities = self._entities(f"It was sent to {label}.")
            return any(entity.person >= _MIN_SURE_SCORE for entity in entities)
        return any(self.find(label.replace("_", " ").replace(".", " "), self._speaker_words))

    def _in_usual_places(self, text: str) -> Iterator[Span]:
        for pattern in (*_PLACES_OF_NAMES, _LAST_WORD):
            for match in pattern.finditer(text):
                word = match["name"]
                may_be_common = word.istitle() and pattern is not _LAST_WORD
                if fold(word) in self._speaker_words or (
                    word.lower() not in STOCK_WORDS
                    and name_words([word])
                    and (may_be_common or not self._recogniser.is_common_word(word))
                ):
                    yield Span(*match.span("name"))

    def _full_names(self, text: str) -> Iterator[Span]:
        """Two words of a speaker's name are a name, even if each is common, as in "bill green"."""
        for first, second in pairwise(_WORD.finditer(text)):
            if (fold(first[0]), fold(second[0])) in self._speaker_pairs:
                yield from (Span(*first.span()), Span(*second.span()))

    def _in_sentence(
        self, sentence: str, known: frozenset[str], *, has_address: bool
    ) -> Iterator[Span]:
        for match in _WORD.finditer(sentence):
            if self._is_known_name(match[0], known):
                yield Span(*match.span())
            yield from self._inside_unspaced_text(match)
        for entity in self._recognise(sentence, known):
            word = entity.span.of(sentence)
            score = max(entity.person, entity.place) if has_address else entity.person
            is_unlikely = word.islower() or word.lower() in _UNLIKELY_NAMES
            is_name = score >= (_MIN_SURE_SCORE if is_unlikely else _MIN_SCORE)
            if is_name and _WORD.match(word) and word.lower() not in _GREETINGS:
                yield entity.span

    def _is_known_name(self, word: str, known: frozenset[str]) -> bool:
        """A common word is left to the recogniser, which can tell "Will you?" from "Ask Will"."""
        is_listed = fold(word) in known or (
            fold(word) in self._speaker_words and not word.islower()
        )
        return is_listed and not self._recogniser.is_common_word(word)

    def _inside_unspaced_text(self, match: re.Match[str]) -> Iterator[Span]:
        """In a script with no spaces, a speaker's name is part of a longer run of letters."""
        if not _UNSPACED_SCRIPT.search(match[0]):
            return
        for start in range(match.start(), match.end()):
            for end in range(start + 2, min(start + _MAX_UNSPACED_CHARS, match.end()) + 1):
                if match.string[start:end] in self._speaker_words:
                    yield Span(start, end)

    def _recognise(self, sentence: str, known: frozenset[str]) -> list[Entity]:
        is_shouted = len(_CAPITALS.findall(sentence)) > 1
        recased = _WORD.sub(lambda match: self._recase(match, known, is_shouted), sentence)
        # The model is slow, and finds no name where only stock words have a capital.
        capitalised = (word.lower() for word in _WORD.findall(recased) if word[0].isupper())
        if all(word in _UNLIKELY_NAMES for word in capitalised):
            return []
        return self._entities(recased)

    def _recase(self, match: re.Match[str], known: frozenset[str], is_shouted: bool) -> str:
        """The model learnt from news, so it knows "john" and "JOHN" only as "John"."""
        word = match[0]
        is_acronym = word.isupper() and len(word) <= _MAX_ACRONYM_LETTERS and not is_shouted
        if len(word) < 3 or is_acronym or not (word.islower() or word.isupper()):
            return word
        is_common = word.lower() in STOCK_WORDS or self._recogniser.is_common_word(word)
        text_before = match.string[max(match.start() - 10, 0) : match.start()]
        may_be_name = not is_common or (fold(word) in known and _BEFORE_NAME.search(text_before))
        recased = word.capitalize() if may_be_name else word.lower()
        # A few letters change their length with their case, which would move the spans.
        return recased if len(recased) == len(word) else word


def name_words(names: Iterable[str]) -> frozenset[str]:
    words = (fold(word) for name in names for word in _WORD.findall(name))
    return frozenset(w for w in words if len(w) > 1 and w not in _NOT_NAMES and not is_role(w))


def is_role(name: str) -> bool:
    return name.isalpha() and role_of(name) in (AGENT, CUSTOMER)


def fold(word: str) -> str:
    """Without case and accents, which people leave out when they type a name."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return unicodedata.normalize(
        "NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f")
    )
