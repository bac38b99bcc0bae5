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
from emoflow.summary.themes import Cluster, count_conversations

_MAX_MENTIONS_READ = 300
_MAX_CANDIDATES = 30
_MAX_PHRASE_WORDS = 4
_MAX_NAME_PHRASES, _MAX_NAME_WORDS, _MAX_NAME_CHARS = 3, 6, 60
# A further phrase joins the name only if it has this share of the first one's score.
_MIN_SCORE_SHARE = 0.45
# A phrase of only one conversation is a last resort.
_ONE_OFF_DISCOUNT = 0.8
_SEVERAL_WORDS_BONUS = 2
# Words that share their first letters count as one: "crashes" and "crashing".
_STEM_LETTERS = 5
# A phrase never runs over punctuation, a number, a handle or a link.
_BREAK = re.compile(r"(?<!\S)\S*?(?:[\d@]|://)\S*|[^\w\s'-]|_|(?<!\w)['-]|['-](?!\w)")
_NEGATION = re.compile(r"not?|never|cannot|\w+n't|(?:ca|do|wo|did|does|is)nt")
_PARTICLES = frozenset("in out up off down".split())
_PARTICLE_VERBS = tuple("log sign lock kick hang hung shut turn cut set sold".split())
# They can be part of a cause, but a name should not start or end with them.
_WEAK_WORDS = frozenset(
    """
    already always another anymore anyone around away back cant currently days didnt doesnt dont
    down gets getting goes guys happening happens hour hours isnt ive keep keeps kept lets literally
    making mins minutes month months neither off people saying says since somebody someone through
    times told tried two until used using week weeks went while without wont
    """.split()
)
_CONJUNCTIONS = frozenset("and but or because so that when if then i it".split())


class KeyPhrase(NamedTuple):
    text: str
    score: float
    recurs: bool
    mentions: list[Mention]
    """Those that have the phrase, the most central first."""


def find_key_phrases(clusters: Sequence[Cluster]) -> list[list[KeyPhrase]]:
    """The best phrases of each cluster, the best first."""
    # A category has the user's own name.
    clusters = [each._replace(mentions=[]) if each.category else each for each in clusters]
    stems = [{stem for m in _sample(cluster) for stem in _stems(m.words)} for cluster in clusters]
    spread = Counter(stem for each in stems for stem in each)
    rarity = {stem: math.log(1 + len(clusters) / count) for stem, count in spread.items()}
    candidates = [_candidates(cluster, rarity) for cluster in clusters]
    vectors = iter(embed([phrase.text for each in candidates for phrase in each]))
    ranked = []
    for cluster, phrases in zip(clusters, candidates, strict=True):
        rescored = []
        for phrase in phrases:
            similarity = max(
                float(next(vectors) @ cluster.centre / np.linalg.norm(cluster.centre)), 0
            )
            rescored.append(phrase._replace(score=math.sqrt(phrase.score) * similarity))
        ranked.append(sorted(rescored, key=_best_first))
    return ranked


def build_name(phrases: Sequence[KeyPhrase], may_show: Callable[[KeyPhrase], bool]) -> str | None:
    """The best phrase, and up to two more that recur and add other words."""
    chosen: list[KeyPhrase] = []
    for phrase in phrases:
        if (not chosen or _adds_to(chosen, phrase)) and may_show(phrase):
            chosen.append(phrase)
    return ", ".join(phrase.text for phrase in chosen) or None


def _adds_to(chosen: Sequence[KeyPhrase], phrase: KeyPhrase) -> bool:
    name = " ".join(each.text for each in chosen)
    longer = f"{name} {phrase.text}"
    return (
        len(chosen) < _MAX_NAME_PHRASES
        and len(longer.split()) <= _MAX_NAME_WORDS
        and len(longer) <= _MAX_NAME_CHARS
        and phrase.recurs
        and phrase.score >= _MIN_SCORE_SHARE * chosen[0].score
        and not set(_stems(name)) & set(_stems(phrase.text))
    )


def _candidates(cluster: Cluster, rarity: dict[str, float]) -> list[KeyPhrase]:
    mentions_by_text: defaultdict[str, list[Mention]] = defaultdict(list)
    conversations_by_stem: defaultdict[str, set[int]] = defaultdict(set)
    for mention in _sample(cluster):
        for text in set(_phrases(mention.words)):
            mentions_by_text[text].append(mention)
        for stem in _stems(f"{mention.words}. {mention.context or ''}"):
            conversations_by_stem[stem].add(mention.conversation)
    candidates = []
    for text, mentions in mentions_by_text.items():
        stems = _stems(text)
        shared = len(set.intersection(*(conversations_by_stem[stem] for stem in stems)))
        # Its words may recur in other forms, but a phrase that recurs as it is reads better.
        recurrence = (shared + count_conversations(mentions)) / 2 - _ONE_OFF_DISCOUNT
        length_bonus = 1 if len(text.split()) == 1 else _SEVERAL_WORDS_BONUS
        score = recurrence * length_bonus * fmean(rarity[stem] for stem in stems)
        candidates.append(KeyPhrase(text, score, shared > 1, mentions))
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
    """True of "charged twice", "can't log in" and "not delivered", but not of "and the parcel"."""
    if len(words) > 1 and words[-1] in _PARTICLES and words[-2].startswith(_PARTICLE_VERBS):
        words = words[:-1]
    starts_well = _is_content(words[0]) or _NEGATION.fullmatch(words[0])
    return bool(starts_well) and _is_content(words[-1]) and _CONJUNCTIONS.isdisjoint(words)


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
