"""The order of review: the conversations that most likely need a correction come first."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from emoflow.core import review
from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.traces import history

_MANY_TURNS = 20
_MANY_LINKS_PER_TURN = 0.8
_RARE_EMOTION_SHARE = 0.07


class _Priority(NamedTuple):
    score: float
    reason: str


def build_queue(records: Sequence[Conversation]) -> list[dict[str, Any]]:
    """One entry for each record. Those that are already reviewed come last."""
    analyses = (record for record in records if isinstance(record, Analysis))
    counts = Counter(e for analysis in analyses for e in analysis.emotions if e != NEUTRAL)
    rare_emotions = {
        e for e, count in counts.items() if count < _RARE_EMOTION_SHARE * counts.total()
    }
    entries = []
    for index, record in enumerate(records):
        if isinstance(record, Analysis) and history.has_generated_trace(record):
            score, reason = _trace_priority(record, rare_emotions)
        else:
            score, reason = _analysis_priority(record)
        entry = {"index": index, "id": record.id, "status": review.status(record), "why": reason}
        entries.append((entry["status"] is not None, -score, index, entry))
    return [entry for *_, entry in sorted(entries)]


def _trace_priority(gold: Analysis, rare_emotions: set[str]) -> _Priority:
    """The sum of four signs of a faulty trace. The reason names each sign that reaches 1."""
    turns, links = len(gold.utterances), len(links_of(gold))
    rare = rare_emotions & set(gold.emotions)
    signs = {
        f"{turns} turns": turns / _MANY_TURNS,
        f"{links} links": links / turns / _MANY_LINKS_PER_TURN,
        f"rare: {', '.join(sorted(rare))}": len(rare),
        "refined": history.was_refined(gold.trace["history"]),
    }
    reason = ", ".join(sign for sign, weight in signs.items() if weight >= 1)
    return _Priority(sum(signs.values()), reason)


def _analysis_priority(record: Conversation) -> _Priority:
    """The lower the model's confidence, the higher the score."""
    if not isinstance(record, Analysis):
        return _Priority(2, "not analysed")
    items: tuple[Utterance | Triplet, ...] = (*record.utterances, *record.triplets)
    confidences = [item.confidence for item in items if item.confidence is not None]
    if not confidences:
        return _Priority(1, "")
    return _Priority(1 - fmean(confidences), f"{fmean(confidences):.0%} sure")
