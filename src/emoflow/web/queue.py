"""The order of review: traces by their risk, analyses by the model's doubt."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from emoflow.core import review
from emoflow.core.answer import links_of
from emoflow.core.conversation import Analysis, Conversation, Triplet, Utterance
from emoflow.core.emotions import NEUTRAL
from emoflow.traces import history

_LONG_TURNS = 20
_DENSE_LINKS_A_TURN = 0.8
_RARE_SHARE = 0.07


def queue(records: Sequence[Conversation]) -> list[dict[str, Any]]:
    """What nobody has decided comes first."""
    labelled = (record for record in records if isinstance(record, Analysis))
    felt = Counter(e for record in labelled for e in record.emotions if e != NEUTRAL)
    rare = {emotion for emotion, count in felt.items() if count < _RARE_SHARE * felt.total()}
    entries = []
    for index, record in enumerate(records):
        is_trace = isinstance(record, Analysis) and history.has_generated_trace(record)
        need, why = (
            _risk(record, rare) if isinstance(record, Analysis) and is_trace else _doubt(record)
        )
        entry = {"index": index, "id": record.id, "status": review.status(record), "why": why}
        entries.append((entry["status"] is not None, -need, index, entry))
    return [entry for *_, entry in sorted(entries)]


def _risk(gold: Analysis, rare: set[str]) -> tuple[float, str]:
    """Each of the four signs counts 1 where it is plain."""
    turns, links, unusual = len(gold.utterances), len(links_of(gold)), rare & set(gold.emotions)
    signs = {
        f"{turns} turns": turns / _LONG_TURNS,
        f"{links} links": links / turns / _DENSE_LINKS_A_TURN,
        f"rare: {', '.join(sorted(unusual))}": len(unusual),
        "refined": history.was_refined(gold.trace["history"]),
    }
    return sum(signs.values()), ", ".join(sign for sign, weight in signs.items() if weight >= 1)


def _doubt(record: Conversation) -> tuple[float, str]:
    if not isinstance(record, Analysis):
        return 2, "not analysed"
    items: tuple[Utterance | Triplet, ...] = (*record.utterances, *record.triplets)
    given = [item.confidence for item in items if item.confidence is not None]
    return (1 - fmean(given), f"{fmean(given):.0%} sure") if given else (1, "")
