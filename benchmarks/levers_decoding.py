"""Rules that turn stored probabilities into triplets, for levers.py.

A rule is fitted on one fold's predictions and scored on the other's, so no score has seen its gold.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

import emoflow
from emoflow.core.answer import Answer
from emoflow.core.counts import Counts, count, total
from emoflow.core.emotions import EMOTIONS, LABELS
from emoflow.core.matching import Link
from emoflow.core.metrics import per_label, scores
from emoflow.training.encoder.selection import threshold_factors


class Turn(NamedTuple):
    labels: list[float]
    """P(label), in the order of LABELS."""
    causes: dict[int, float]
    """P(cause | emotion), by the cause's id."""


class Fold(NamedTuple):
    gold: Sequence[emoflow.Analysis]
    turns: Sequence[list[Turn]]


Choose = Callable[[Turn, np.ndarray], int]
"""From a turn and the six emotions' thresholds to the index of one emotion."""
Rule = Callable[[Fold, Fold], list[Counts]]
"""It is fitted on the first fold, and gives the counts of the second."""


def turns_of(analysis: emoflow.Analysis) -> list[Turn]:
    turns = [Turn([u.scores[label] for label in LABELS], {}) for u in analysis.utterances]
    for triplet in analysis.triplets:
        emotion = max(analysis.utterance(triplet.emotion_id).confidence, 1e-4)
        turns[triplet.emotion_id - 1].causes[triplet.cause_id] = triplet.confidence / emotion
    return turns


def mean_of(first: Fold, second: Fold) -> Fold:
    def mean(a: Turn, b: Turn) -> Turn:
        causes = {id: (chance + b.causes[id]) / 2 for id, chance in a.causes.items()}
        return Turn(np.mean([a.labels, b.labels], axis=0).tolist(), causes)

    pairs = zip(first.turns, second.turns, strict=True)
    return Fold(first.gold, [list(map(mean, a, b)) for a, b in pairs])


def likeliest_emotion(turn: Turn, thresholds: np.ndarray) -> int:
    return int(np.argmax(turn.labels[1:] / thresholds))


def emotion_with_most_gain(turn: Turn, thresholds: np.ndarray) -> int:
    """A triplet raises the expected F1 in proportion to how far it is above half of that F1."""
    triplets = np.outer(list(turn.causes.values()), turn.labels[1:])
    return int(np.maximum(triplets - thresholds, 0).sum(axis=0).argmax())


def counted(fold: Fold, choose: Choose, thresholds: np.ndarray) -> list[Counts]:
    def links(turns: list[Turn]) -> Iterator[Link]:
        for id, turn in enumerate(turns, 1):
            index = choose(turn, thresholds)
            for cause_id, chance in turn.causes.items():
                if chance * turn.labels[1 + index] >= thresholds[index]:
                    yield Link(id, cause_id, EMOTIONS[index])

    return [
        count(gold.speakers, Answer.of(gold), Answer(tuple(links(turns))))
        for gold, turns in zip(*fold, strict=True)
    ]


def f1_by_emotion(counts: list[Counts]) -> np.ndarray:
    found = per_label(total(counts), "triplet", EMOTIONS)
    return np.array([found[emotion]["f1"] for emotion in EMOTIONS]) / 100


def best_multiple(fold: Fold, factors: np.ndarray) -> np.ndarray:
    def score(thresholds: np.ndarray) -> float:
        return scores(total(counted(fold, likeliest_emotion, thresholds)))["weighted_f1_6"]

    return max((step / 50 * factors for step in range(7, 18)), key=score)


def by_thresholds(fitted_on: Fold, scored: Fold) -> list[Counts]:
    """As the packaged models decode: one threshold, made lower for the emotions with a low F1."""
    counts = counted(fitted_on, likeliest_emotion, best_multiple(fitted_on, np.ones(6)))
    by_emotion = threshold_factors(total(counts))
    factors = np.array([by_emotion.get(emotion, 1.0) for emotion in EMOTIONS])
    return counted(scored, likeliest_emotion, best_multiple(fitted_on, factors))


def for_expected_f1(fitted_on: Fold, scored: Fold) -> list[Counts]:
    decode = partial(counted, choose=emotion_with_most_gain)
    thresholds = np.full(6, 0.2)
    for _ in range(3):
        thresholds = f1_by_emotion(decode(fitted_on, thresholds=thresholds)) / 2
    return decode(scored, thresholds=thresholds)


def with_earlier_turns(fitted_on: Fold, scored: Fold) -> list[Counts]:
    """Add to each turn's logits a learnt share of what its speaker showed in earlier turns."""

    def inputs(fold: Fold) -> tuple[torch.Tensor, torch.Tensor]:
        own, earlier = [], []
        for gold, turns in zip(*fold, strict=True):
            shown: dict[str | None, list[list[float]]] = {}
            for speaker, turn in zip(gold.speakers, turns, strict=True):
                before = shown.setdefault(speaker, [])
                own.append(turn.labels)
                earlier.append([before[-1], np.mean(before, 0)] if before else np.zeros((2, 7)))
                before.append(turn.labels)
        return torch.tensor(np.log(np.array(own) + 1e-4)), torch.tensor(np.array(earlier))

    weights = torch.zeros((2, 7), dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.Adam([weights], lr=0.05)
    own, earlier = inputs(fitted_on)
    right = torch.tensor([LABELS.index(e) for gold in fitted_on.gold for e in gold.emotions])
    for _ in range(200):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(own + (earlier * weights).sum(1), right).backward()
        optimizer.step()

    def changed(fold: Fold) -> Fold:
        own, earlier = inputs(fold)
        rows = iter((own + (earlier * weights).sum(1)).softmax(1).tolist())
        return Fold(fold.gold, [[Turn(next(rows), t.causes) for t in each] for each in fold.turns])

    return by_thresholds(changed(fitted_on), changed(scored))


OTHER_RULES = {"expected F1": for_expected_f1, "the speaker's earlier turns": with_earlier_turns}


def cross_validated(folds: Sequence[Fold], rule: Rule) -> list[Counts]:
    first, second = folds
    return rule(second, first) + rule(first, second)
