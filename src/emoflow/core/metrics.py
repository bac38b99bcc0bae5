"""Scores, in percent, from counts that were added over conversations. See docs/evaluation.md."""

import random
import statistics
from collections import Counter
from collections.abc import Callable, Sequence

from emoflow.core.counts import GRAPH_TERMS, Counts, tally
from emoflow.core.emotions import EMOTIONS, LABELS, NEUTRAL
from emoflow.core.question_answering import ANSWER_SCORES

_FREQUENT = tuple(emotion for emotion in EMOTIONS if emotion not in ("disgust", "fear"))


def scores(counts: Counts) -> dict[str, float]:
    """The triplet, flow and emotion scores."""
    return {
        "weighted_f1_6": _weighted_f1(counts, "triplet", EMOTIONS),
        "weighted_f1_4": _weighted_f1(counts, "triplet", _FREQUENT),
        **{f"{term}_f1": 100 * tally(counts, term).f1 for term in GRAPH_TERMS},
        "emotion_f1": _weighted_f1(counts, "utterance", LABELS),
    }


def turn_scores(counts: Counts) -> dict[str, float]:
    """For talk that is mostly neutral, where `emotion_f1` is high for a model that says nothing."""
    neutral = tally(counts, "utterance", [NEUTRAL])
    return {
        "felt_f1": 100 * tally(counts, "utterance", EMOTIONS).f1,
        "false_alarms": 100 * (1 - neutral.hits / neutral.gold) if neutral.gold else 0.0,
    }


def span_scores(counts: Counts) -> dict[str, float]:
    """SemEval's span scores. Both weight an emotion by its number of gold spans."""
    found = {}
    for kind in ("strict", "proportional"):
        found[f"span_{kind}_f1"] = _weighted_f1(counts, kind, EMOTIONS, weigh_by="strict")
        found[f"span_{kind}_micro_f1"] = 100 * tally(counts, kind, EMOTIONS).f1
    return found


def answer_scores(counts: Counts) -> dict[str, float]:
    """Question answering's scores, which mean something only where the emotions were given."""
    return {name: 100 * tally(counts, name).recall for name in ANSWER_SCORES}


def per_label(counts: Counts, kind: str, labels: Sequence[str]) -> dict[str, dict[str, float]]:
    """Precision, recall, F1 and the two counts of each label. No hits is an F1 of 0."""
    tallies = {label: tally(counts, kind, [label]) for label in labels}
    return {
        label: {
            "precision": 100 * found.precision,
            "recall": 100 * found.recall,
            "f1": 100 * found.f1 if found.hits else 0.0,
            "gold": found.gold,
            "predicted": found.predicted,
        }
        for label, found in tallies.items()
    }


def bootstrap(
    conversations: Sequence[Counts],
    score: Callable[[Counts], dict[str, float]],
    resamples: int,
    seed: int,
) -> dict[str, list[float]]:
    """Each score on each resample of whole conversations.

    Systems that are scored on as many conversations with one seed get the same resamples.
    """
    keys = sorted({key for counts in conversations for key in counts})
    # Each conversation's counts lie side by side in one integer, so that a resample costs one
    # addition a conversation instead of one a count. No sum comes near a field's 64 bits.
    packed = [
        sum(counts[key] << 64 * place for place, key in enumerate(keys)) for counts in conversations
    ]
    generator = random.Random(seed)
    draws = []
    for _ in range(resamples):
        summed = sum(generator.choices(packed, k=len(packed)))
        draws.append(
            score(Counter({key: (summed >> 64 * place) % 2**64 for place, key in enumerate(keys)}))
        )
    return {name: [draw[name] for draw in draws] for name in draws[0]}


def interval(draws: Sequence[float]) -> tuple[float, float]:
    """The middle 95%."""
    cuts = statistics.quantiles(draws, n=40, method="inclusive")
    return cuts[0], cuts[-1]


def p_value(differences: Sequence[float]) -> float:
    """Two-sided: twice the share of resamples that lie at zero or on its rarer side."""
    rarer = min(sum(d <= 0 for d in differences), sum(d >= 0 for d in differences))
    return min(2 * (rarer + 1) / (len(differences) + 1), 1.0)


def _weighted_f1(
    counts: Counts, kind: str, labels: Sequence[str], weigh_by: str | None = None
) -> float:
    weights = {label: counts[weigh_by or kind, label, "gold"] for label in labels}
    if not any(weights.values()):
        return 100 * tally(counts, kind, labels).f1
    weighted = sum(weight * tally(counts, kind, [label]).f1 for label, weight in weights.items())
    return 100 * weighted / sum(weights.values())
