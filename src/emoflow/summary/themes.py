"""Mentions grouped by what their words mean."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from emoflow.core.emotions import NEGATIVE
from emoflow.summary.corpus import Mention
from emoflow.summary.embedding import embed
from emoflow.summary.grouping import groups

_EXAMPLES = 5


def themes(mentions: Sequence[Mention], *, by_mood: bool) -> list[list[Mention]]:
    """Each theme's mentions, the most central first; the one in most conversations first."""
    said: defaultdict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        if mention.phrase:
            said[mention.phrase].append(mention)
    # Sorted, so that the order of the input changes no theme.
    phrases = sorted(said)
    weights = np.array([reach(said[phrase]) for phrase in phrases], np.float32)
    moods = np.array([by_mood * _mood(said[phrase]) for phrase in phrases], np.float32)
    found = [
        # Of one phrase's mentions, the shortest has the least around it.
        [
            m
            for n in group
            for m in sorted(said[phrases[n]], key=lambda m: m.span.end - m.span.start)
        ]
        for group in groups(embed(phrases), weights, moods)
    ]
    return sorted(found, key=lambda theme: (-reach(theme), -len(theme), theme[0].phrase))


def reach(mentions: Sequence[Mention]) -> int:
    return len({mention.conversation for mention in mentions})


def examples(theme: Sequence[Mention]) -> list[Mention]:
    """The most central mention, then others from the centre to the edge, and one of each emotion.

    The central ones alone would all say the same, and hide how wide the theme is.
    """
    worded = [next(same) for _, same in groupby(theme, key=lambda mention: mention.phrase)]
    spread = worded[:: max(len(worded) // _EXAMPLES, 1)]
    chosen: dict[int, Mention] = {}
    for mention in (theme[0], *spread, *theme):
        if len(chosen) < _EXAMPLES:
            chosen.setdefault(mention.conversation, mention)
    shown = list(chosen.values())
    for mention in theme:
        if all(mention.emotion != other.emotion for other in shown):
            shown.append(mention)
    return shown


def _mood(mentions: Sequence[Mention]) -> float:
    return sum((m.emotion == "joy") - (m.emotion in NEGATIVE) for m in mentions) / len(mentions)
