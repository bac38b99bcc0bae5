"""A short name for each theme, made of its key phrases.

A key phrase is a few words that are frequent in the theme, rare in the other themes, and close in
meaning to the theme's centre.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from emoflow.summary.corpus import Mention
from emoflow.summary.embedding import embed
from emoflow.summary.phrases import STOCK_WORDS, tidy
from emoflow.summary.themes import Cluster

_MAX_MENTIONS_READ = 300
_MAX_CANDIDATES = 20
_MAX_PHRASE_WORDS = 4
_MAX_NAME_PHRASES, _MAX_NAME_WORDS, _MAX_NAME_CHARS = 3, 6, 60
# A further phrase joins the name only if it has this share of the first one's score.
_MIN_SCORE_SHARE = 0.4
# A phrase of only one conversation is a last resort.
_ONE_OFF_DISCOUNT = 0.9
# "price gouging" says more than "price", although it is less frequent.
_SEVERAL_WORDS_BONUS = 4
# Words that share their first letters count as one: "crashes" and "crashing".
_STEM_LETTERS = 5
# A phrase never runs over punctuation, a number, a handle or a link.
_BREAK = re.compile(r"(?<!\S)\S*?(?:[\d@]|://)\S*|[^\w\s'-]|_|(?<!\w)['-]|['-](?!\w)")
_NEGATION = re.compile(r"not?|never|cannot|\w+n't|(?:ca|do|wo|did|does|is)nt")
_NEGATED = "not"
_PARTICLES = frozenset("in out up off down".split())
_PARTICLE_VERBS = tuple("log sign lock kick hang hung shut turn cut set sold".split())
# They can be part of a cause, but a name should not start or end with them.
_WEAK_WORDS = frozenset(
    """
    able already always another anymore anyone around away back cant currently days didnt doesnt
    dont down fuck fucking gets getting goes guys happening happens hour hours into isnt ive keep
    keeps kept lets literally longer making mins minutes month months neither off people saying
    says shit since somebody someone through times told tried two until used using week weeks went
    while without wont
    """.split()
)
_CONJUNCTIONS = frozenset("and but or because so that when if then i it".split())

# The stems of a phrase's content words. "recover my account" and "account recovery" have one idea.
_Idea = frozenset[str]


class KeyPhrase(NamedTuple):
    text: str
    score: float
    recurs: bool
    mentions: list[Mention]
    """Those that have the phrase, the most central first."""


class Namer:
    """It names a cluster only when asked, since a page shows few of them."""

    def __init__(self, clusters: Sequence[Cluster], may_show: Callable[[KeyPhrase], bool]) -> None:
        self._may_show = may_show
        stems = ({stem for m in _sample(each) for stem in _stems(m.words)} for each in clusters)
        spread = Counter(stem for each in stems for stem in each)
        self._rarity = {stem: math.log(1 + len(clusters) / count) for stem, count in spread.items()}

    def name(self, cluster: Cluster) -> str | None:
        """The best phrase, and up to two more that add other words."""
        chosen: list[KeyPhrase] = []
        for phrase in self._key_phrases(cluster):
            if (not chosen or _adds_to(chosen, phrase)) and self._may_show(phrase):
                chosen.append(phrase)
        return ", ".join(phrase.text for phrase in chosen) or None

    def _key_phrases(self, cluster: Cluster) -> list[KeyPhrase]:
        candidates = _candidates(_sample(cluster), self._rarity)
        centre = cluster.centre / np.linalg.norm(cluster.centre)
        similarities = embed([phrase.text for phrase in candidates]) @ centre
        rescored = (
            phrase._replace(score=math.sqrt(phrase.score) * max(float(similarity), 0))
            for phrase, similarity in zip(candidates, similarities, strict=True)
        )
        return sorted(rescored, key=_best_first)


def _adds_to(chosen: Sequence[KeyPhrase], phrase: KeyPhrase) -> bool:
    name = " ".join(each.text for each in chosen)
    longer = f"{name} {phrase.text}"
    return (
        len(chosen) < _MAX_NAME_PHRASES
        and len(longer.split()) <= _MAX_NAME_WORDS
        and len(longer) <= _MAX_NAME_CHARS
        and phrase.recurs
        and phrase.score >= _MIN_SCORE_SHARE * chosen[0].score
        and not _repeats(_stems(name), _stems(phrase.text))
    )


def _repeats(these: Sequence[str], those: Sequence[str]) -> bool:
    """Also true of "mail" and "email"."""
    return any(this in that or that in this for this in these for that in those)


def _candidates(mentions: Sequence[Mention], rarity: dict[str, float]) -> list[KeyPhrase]:
    """One phrase for each idea, in its most frequent wording."""
    wordings: defaultdict[_Idea, dict[str, list[Mention]]] = defaultdict(dict)
    conversations: defaultdict[_Idea, set[int]] = defaultdict(set)
    for mention in mentions:
        for text in set(_phrases(mention.words)):
            wordings[_idea(text)].setdefault(text, []).append(mention)
        for text in _phrases(f"{mention.words}. {mention.context or ''}"):
            conversations[_idea(text)].add(mention.conversation)
    candidates = []
    for idea, by_text in wordings.items():
        *_, text = min((-len(found), len(text), text) for text, found in by_text.items())
        count = len(conversations[idea])
        bonus = _SEVERAL_WORDS_BONUS if " " in text else 1
        score = (count - _ONE_OFF_DISCOUNT) * bonus * fmean(rarity[s] for s in _stems(text))
        candidates.append(KeyPhrase(text, score, count > 1, by_text[text]))
    return sorted(candidates, key=_best_first)[:_MAX_CANDIDATES]


def _sample(cluster: Cluster) -> list[Mention]:
    """Evenly spaced, so that the name covers the edge of a large theme too."""
    return cluster.mentions[:: len(cluster.mentions) // _MAX_MENTIONS_READ + 1]


def _phrases(text: str) -> Iterator[str]:
    for words in _runs_of_words(text):
        for start in range(len(words)):
            for end in range(start + 1, min(start + _MAX_PHRASE_WORDS, len(words)) + 1):
                phrase = " ".join(words[start:end])
                if _stands_alone(words[start:end]) and len(phrase) <= _MAX_NAME_CHARS:
                    yield phrase


def _stands_alone(words: Sequence[str]) -> bool:
    """True of "charged twice" and "can't log in", but not of "and the parcel" or "not my app"."""
    if len(words) > 1 and words[-1] in _PARTICLES and words[-2].startswith(_PARTICLE_VERBS):
        words = words[:-1]
    first = words[1] if len(words) > 1 and _NEGATION.fullmatch(words[0]) else words[0]
    return _is_content(first) and _is_content(words[-1]) and _CONJUNCTIONS.isdisjoint(words)


def _idea(phrase: str) -> _Idea:
    words = phrase.split()
    idea = {*_stems(phrase), *_PARTICLES.intersection(words[-1:])}
    if any(map(_NEGATION.fullmatch, words)):
        idea.add(_NEGATED)
    return frozenset(idea)


def _runs_of_words(text: str) -> list[list[str]]:
    return [run.split() for run in _BREAK.split(tidy(text))]


def _stems(text: str) -> list[str]:
    words = (word for run in _runs_of_words(text) for word in run if _is_content(word))
    return [word.removesuffix("s")[:_STEM_LETTERS] for word in words]


def _is_content(word: str) -> bool:
    word = word.partition("'")[0]
    return len(word) > 1 and word not in STOCK_WORDS and word not in _WEAK_WORDS


def _best_first(phrase: KeyPhrase) -> tuple[float, str]:
    return -phrase.score, phrase.text
