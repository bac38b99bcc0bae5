"""Mentions grouped by what their words mean."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from emoflow.core.emotions import NEGATIVE
from emoflow.encoder.network import Floats
from emoflow.summary import phrases
from emoflow.summary.categories import NO_CATEGORY, Category, PhraseFinder, nearest_categories
from emoflow.summary.corpus import Mention
from emoflow.summary.embedding import embed
from emoflow.summary.grouping import Integers, by_centrality, find_groups

_EXAMPLES = 5
# A cause such as "I keep getting this message" has its topic in the words around it.
_CONTEXT_WEIGHT = 0.5


class Cluster(NamedTuple):
    mentions: list[Mention]
    """The most central comes first."""
    centre: Floats
    category: str | None = None
    """The name of the user's category, if it is one."""


class _Wording(NamedTuple):
    """What the mentions that get the same vector have in common."""

    phrase: str
    context: str
    category: int
    """The category that has a phrase in the mention, word for word."""


def find_clusters(
    mentions: Iterable[Mention], categories: Sequence[Category] = (), *, by_mood: bool
) -> list[Cluster]:
    """Each category, even an empty one, and the clusters of the rest. The largest comes first."""
    by_wording = _by_wording(mentions, categories)
    # Sorted, so that the order of the input changes no theme.
    wordings = sorted(by_wording)
    members = [by_wording[wording] for wording in wordings]
    vectors, category_vectors = _embed(wordings, categories)
    weights = np.array(list(map(count_conversations, members)), np.float32)
    moods = np.array([_mood(each) if by_mood else 0 for each in members], np.float32)

    def cluster(indexes: Integers, category: str | None = None) -> Cluster:
        ordered = [mention for index in indexes for mention in members[index]]
        return Cluster(ordered, weights[indexes] @ vectors[indexes], category)

    exact = np.array([wording.category for wording in wordings], np.int64)
    nearest = nearest_categories(vectors, category_vectors, categories)
    labels = np.where(exact == NO_CATEGORY, nearest, exact)
    clusters = [
        cluster(by_centrality(np.flatnonzero(labels == index), vectors, weights), category.name)
        for index, category in enumerate(categories)
    ]
    rest = np.flatnonzero(labels == NO_CATEGORY)
    groups = find_groups(vectors[rest], weights[rest], moods[rest])
    clusters += [cluster(rest[group]) for group in groups]
    return sorted(clusters, key=_largest_first)


def _largest_first(cluster: Cluster) -> tuple[int, int, str]:
    label = cluster.category or cluster.mentions[0].phrase or ""
    return -count_conversations(cluster.mentions), -len(cluster.mentions), label


def count_conversations(mentions: Iterable[Mention]) -> int:
    return len({mention.conversation for mention in mentions})


def choose_examples(mentions: Sequence[Mention]) -> list[Mention]:
    """The most central mention, then others from the centre to the edge, and one of each emotion.

    The central ones alone would all say the same, and hide how wide the theme is.
    """
    distinct = [next(same) for _, same in groupby(mentions, key=lambda mention: mention.phrase)]
    spread = distinct[:: max(len(distinct) // _EXAMPLES, 1)]
    by_conversation: dict[int, Mention] = {}
    for mention in (*spread, *mentions):
        if len(by_conversation) < _EXAMPLES:
            by_conversation.setdefault(mention.conversation, mention)
    examples = list(by_conversation.values())
    for mention in mentions:
        if all(mention.emotion != example.emotion for example in examples):
            examples.append(mention)
    return examples


def _by_wording(
    mentions: Iterable[Mention], categories: Sequence[Category]
) -> dict[_Wording, list[Mention]]:
    """A stock phrase is left out, unless a category lists it."""
    finder = PhraseFinder(categories)
    by_wording: defaultdict[_Wording, list[Mention]] = defaultdict(list)
    # Of the mentions with one wording, the shortest makes the best quote.
    for mention in sorted(mentions, key=lambda mention: mention.span.end - mention.span.start):
        category = finder.category_of(mention.words)
        if mention.phrase or category != NO_CATEGORY:
            phrase = mention.phrase or phrases.normalise(mention.words)
            by_wording[_Wording(phrase, mention.context or phrase, category)].append(mention)
    return by_wording


def _embed(wordings: Sequence[_Wording], categories: Sequence[Category]) -> tuple[Floats, Floats]:
    """The vectors of the wordings, and those of the categories' phrases."""
    causes = [wording.phrase for wording in wordings]
    contexts = [wording.context for wording in wordings]
    examples = [phrases.normalise(text) for category in categories for text in category.phrases]
    rows = {text: row for row, text in enumerate(dict.fromkeys([*causes, *contexts, *examples]))}
    table = embed(list(rows))
    vectors = table[[rows[text] for text in contexts]]
    vectors *= _CONTEXT_WEIGHT
    vectors += table[[rows[text] for text in causes]]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors, table[[rows[text] for text in examples]]


def _mood(mentions: Sequence[Mention]) -> float:
    """From -1 if all the mentions led to upset, to 1 if all led to joy."""
    glad = sum(mention.emotion == "joy" for mention in mentions)
    upset = sum(mention.emotion in NEGATIVE for mention in mentions)
    return (glad - upset) / len(mentions)
