"""Scores in percent, computed from counts summed over conversations. See docs/evaluation.md."""

import random
import statistics
from collections import Counter
from collections.abc import Callable, Sequence

from emoflow.core.counts import GRAPH_TERMS, Counts, tally
from emoflow.core.emotions import EMOTIONS, LABELS, NEUTRAL
from emoflow.core.question_answering import ANSWER_SCORES

_FREQUENT_EMOTIONS = tuple(emotion for emotion in EMOTIONS if emotion not in ("disgust", "fear"))


def scores(counts: Counts) -> dict[str, float]:
    """The triplet, flow and emotion scores."""
    return {
        "weighted_f1_6": _weighted_f1(counts, "triplet", EMOTIONS),
        "weighted_f1_4": _weighted_f1(counts, "triplet", _FREQUENT_EMOTIONS),
        **{f"{term}_f1": 100 * tally(counts, term).f1 for term in GRAPH_TERMS},
        "emotion_f1": _weighted_f1(counts, "utterance", LABELS),
    }


def turn_scores(counts: Counts) -> dict[str, float]:
    """Scores for mostly neutral talk, where always answering neutral gets a high `emotion_f1`."""
    neutral = tally(counts, "utterance", [NEUTRAL])
    return {
        "felt_f1": 100 * tally(counts, "utterance", EMOTIONS).f1,
        "false_alarms": 100 * (1 - neutral.hits / neutral.gold) if neutral.gold else 0.0,
    }


def span_scores(counts: Counts) -> dict[str, float]:
    """SemEval's span scores. Both weight an emotion by its number of gold spans."""
    result = {}
    for kind in ("strict", "proportional"):
        result[f"span_{kind}_f1"] = _weighted_f1(counts, kind, EMOTIONS, weigh_by="strict")
        result[f"span_{kind}_micro_f1"] = 100 * tally(counts, kind, EMOTIONS).f1
    return result


def answer_scores(counts: Counts) -> dict[str, float]:
    """The question-answering scores. They are meaningful only if the emotions were given."""
    return {name: 100 * tally(counts, name).recall for name in ANSWER_SCORES}


def per_label(counts: Counts, kind: str, labels: Sequence[str]) -> dict[str, dict[str, float]]:
    """Each label's precision, recall, F1 and counts. A label with no hits has an F1 of 0."""
    tallies = {label: tally(counts, kind, [label]) for label in labels}
    return {
        label: {
            "precision": 100 * counted.precision,
            "recall": 100 * counted.recall,
            "f1": 100 * counted.f1 if counted.hits else 0.0,
            "gold": counted.gold,
            "predicted": counted.predicted,
        }
        for label, counted in tallies.items()
    }


def bootstrap(
    conversations: Sequence[Counts],
    score: Callable[[Counts], dict[str, float]],
    resamples: int,
    seed: int,
) -> dict[str, list[float]]:
    """Compute every score on each resample of whole conversations.

    Two systems get the same resamples if they have the same seed and number of conversations.
    """
    keys = sorted({key for counts in conversations for key in counts})
    # For speed, all counts of a conversation are packed into one large integer, with 64 bits for
    # each count. A resample then needs one addition for each conversation. No sum comes near 2**64.
    packed = [
        sum(counts[key] << 64 * index for index, key in enumerate(keys)) for counts in conversations
    ]
    generator = random.Random(seed)
    draws = []
    for _ in range(resamples):
        summed = sum(generator.choices(packed, k=len(packed)))
        draws.append(
            score(Counter({key: (summed >> 64 * index) % 2**64 for index, key in enumerate(keys)}))
        )
    return {name: [draw[name] for draw in draws] for name in draws[0]}


def interval(draws: Sequence[float]) -> tuple[float, float]:
    """The 95% percentile interval of the draws."""
    cuts = statistics.quantiles(draws, n=40, method="inclusive")
    return cuts[0], cuts[-1]


def p_value(differences: Sequence[float]) -> float:
    """The two-sided p-value: twice the share of resamples at zero or on the less common side."""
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
